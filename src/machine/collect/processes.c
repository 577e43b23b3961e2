// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/processes.h"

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

static void read_memlock(struct collector *collector, struct process *process, const char *pid)
{
	AUTO_FREE char *status = NULL;
	AUTO_FREE char *limits = NULL;
	AUTO_FREE char *pinned = NULL;
	AUTO_FREE char *capabilities = NULL;
	AUTO_FREE char *limit = NULL;
	uint64_t value;

	collector_read(collector, &status, "/proc/%s/status", pid);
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

const struct process *collect_process(struct collector *collector, const char *pid)
{
	struct machine *machine = collector->machine;
	struct process *process = map_get(&machine->processes_by_pid, pid);
	uint64_t number;

	if (process || parse_u64(pid, &number))
		return process;
	WITH_STAKES(collector, STAKES_NONE);
	process = arena_new(collector->arena, struct process);
	process->pid = number;
	process->name = collector_text(collector, "/proc/%s/comm", pid);
	read_memlock(collector, process, pid);
	map_put(&machine->processes_by_pid, arena_strdup(collector->arena, pid), process);
	*array_push(collector->arena, &machine->processes) = process;
	return process;
}
