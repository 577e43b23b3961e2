// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/processes.h"

#include <inttypes.h>
#include <linux/capability.h>

#include "base/parse.h"
#include "base/text.h"

/* The first word after `label`, on the line that starts with it, for the caller to free. */
static char *word_after(const char *text, const char *label)
{
	AUTO_FREE char *copy = xstrdup(text ?: "");

	for_each_line(line, copy) {
		if (starts_with(line, label)) {
			line += strlen(label);
			return xstrdup(next_word(&line) ?: "");
		}
	}
	return NULL;
}

/* The kernel honours CAP_IPC_LOCK only in the initial user namespace, which maps every id. */
static bool is_in_user_namespace(struct collector *collector, const char *pid)
{
	const char *map = collector_text(collector, "/proc/%s/uid_map", pid);

	return map && !ends_with(map, " 4294967295");
}

static void read_memlock(struct collector *collector, struct process *process, const char *pid,
			 const char *status)
{
	AUTO_FREE char *limits = NULL;
	AUTO_FREE char *pinned = NULL;
	AUTO_FREE char *capabilities = NULL;
	AUTO_FREE char *limit = NULL;
	uint64_t value;

	collector_read(collector, &limits, "/proc/%s/limits", pid);
	pinned = word_after(status, "VmPin:");
	capabilities = word_after(status, "CapEff:");
	limit = word_after(limits, "Max locked memory");

	if (!parse_u64(pinned, &value) && value <= UINT64_MAX / KIB)
		process->pinned_bytes = fact_known(value * KIB, "VmPin");
	if (streq(limit, "unlimited"))
		process->memlock_limit = fact_known(UINT64_MAX, "limits");
	else if (!parse_u64(limit, &value))
		process->memlock_limit = fact_known(value, "limits");
	if (!parse_hex(capabilities, &value))
		process->ignores_memlock = truth_of((value >> CAP_IPC_LOCK & 1) &&
						    !is_in_user_namespace(collector, pid));
}

static void read_owner(struct collector *collector, struct process *process, const char *pid,
		       const char *status)
{
	AUTO_FREE char *uid = word_after(status, "Uid:");
	AUTO_FREE char *state = word_after(status, "State:");
	AUTO_FREE char *threads = word_after(status, "Threads:");
	AUTO_FREE char *cgroups = NULL;

	process->ended = streq(state, "Z") && streq(threads, "1");
	process->uid.known = !parse_u64(uid, &process->uid.value);
	collector_read(collector, &cgroups, "/proc/%s/cgroup", pid);
	process->cgroup = cgroup_of_listing(collector->arena, cgroups);
	process->job = job_of_cgroup(collector->arena, process->cgroup);
}

/* An older snapshot has only the files of the task that it was told of. */
static struct process *add_process(struct collector *collector, uint64_t pid, const char *task,
				   const char *status)
{
	struct process *process = arena_new(collector->arena, struct process);
	const char *key = arena_printf(collector->arena, "%" PRIu64, pid);

	process->pid = pid;
	process->name = collector_text(collector, "/proc/%s/comm", key) ?:
				collector_text(collector, "/proc/%s/comm", task);
	read_memlock(collector, process, task, status);
	read_owner(collector, process, task, status);
	map_put(&collector->machine->processes_by_pid, key, process);
	return *array_push(collector->arena, &collector->machine->processes) = process;
}

/* A main thread that has ended before the others has no memory to tell of. */
static const char *living_task(struct collector *collector, const char *task, char **status)
{
	AUTO_FREE char *state = word_after(*status, "State:");
	AUTO_FREE char *threads = word_after(*status, "Threads:");
	AUTO_LISTING struct listing tasks = { 0 };

	if (!streq(state, "Z") || streq(threads, "1") ||
	    !collector_listing(collector, &tasks, "/proc/%s/task", task))
		return task;
	array_for_each_pointer(other, &tasks) {
		char *other_status = NULL;

		if (streq(other, task) ||
		    collector_read(collector, &other_status, "/proc/%s/status", other))
			continue;
		free(*status);
		*status = other_status;
		return arena_strdup(collector->arena, other);
	}
	return task;
}

/* RDMA netlink names the thread that made an object. */
const struct process *collect_process(struct collector *collector, const char *task)
{
	struct map *known = &collector->machine->processes_by_pid;
	struct process *process = map_get(known, task);
	AUTO_FREE char *status = NULL;
	AUTO_FREE char *group = NULL;
	uint64_t pid;

	if (process || parse_u64(task, &pid))
		return process;
	WITH_STAKES(collector, STAKES_NONE);
	collector_read(collector, &status, "/proc/%s/status", task);
	group = word_after(status, "Tgid:");
	parse_u64(group, &pid);
	process = map_get(known, group);
	if (!process) {
		const char *living = living_task(collector, task, &status);

		process = add_process(collector, pid, living, status);
	}
	map_put(known, arena_strdup(collector->arena, task), process);
	return process;
}

const struct process *collect_lone_process(struct host *host, struct machine *machine, uint64_t pid)
{
	struct collector collector = { host, machine, &machine->arena };
	AUTO_FREE char *task = xasprintf("%" PRIu64, pid);

	return collect_process(&collector, task);
}

const struct process *collect_parent(struct host *host, struct machine *machine,
				     const struct process *process)
{
	struct collector collector = { host, machine, &machine->arena, .stakes = STAKES_NONE };
	AUTO_FREE char *status = NULL;
	AUTO_FREE char *parent = NULL;

	collector_read(&collector, &status, "/proc/%" PRIu64 "/status", process->pid);
	parent = word_after(status, "PPid:");
	return streq(parent, "0") ? NULL : collect_process(&collector, parent);
}
