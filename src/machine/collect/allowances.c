// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the users of RDMA devices are allowed, beyond memlock. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "machine/collect/cgroups.h"
#include "machine/collect/processes.h"
#include "machine/model/holding.h"

/* Listing mappings is slow, and takes the process's lock on them. A report stops at either. */
enum {
	MOST_PROCESSES = 32,
	MOST_MAPPINGS = 200000,
};

static struct fact count_mappings(struct collector *collector, uint64_t pid)
{
	AUTO_FREE char *text = NULL;
	int err = collector_query(collector, &text, "mappings/%" PRIu64, pid);
	struct record record;
	uint64_t count = 0;

	if (!err && record_next(&(char *){ text }, &record) &&
	    record_get_number(&record, "count", &count))
		return fact_known(count, "maps");
	/* A captured tree has files only. */
	if (err == -ENODATA) {
		err = collector_read(collector, &text, "/proc/%" PRIu64 "/maps", pid);
		for_each_line(line, text)
			count += *line && !ends_with(line, "[vsyscall]");
	}
	return count ? fact_known(count, "maps") :
		       fact_unknown(collector_failure(collector, err ?: -EINVAL));
}

static void add_user(struct collector *collector, struct map *added, const struct process *process,
		     const struct rdma_device *device)
{
	AUTO_FREE char *key = process ? xasprintf("%" PRIu64, process->pid) : NULL;
	struct allowance *allowance = map_get(added, key);

	if (!process)
		return;
	if (!allowance) {
		allowance = arena_new(collector->arena, struct allowance);
		allowance->process = process;
		map_put(added, arena_strdup(collector->arena, key), allowance);
		*array_push(collector->arena, &collector->machine->allowances) = allowance;
	} else if (allowance->functions.items[allowance->functions.count - 1] == device->function) {
		return;
	}
	*array_push(collector->arena, &allowance->functions) = device->function;
}

static int by_pinned(const void *left, const void *right)
{
	const struct process *a = (*(struct allowance *const *)left)->process;
	const struct process *b = (*(struct allowance *const *)right)->process;

	if (a->pinned_bytes.value != b->pinned_bytes.value)
		return a->pinned_bytes.value > b->pinned_bytes.value ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

static void read_map_limit(struct collector *collector)
{
	struct fact *limit = &collector->machine->system.max_map_count;

	if (!limit->known)
		*limit = collector_number(collector, "/proc/sys/vm/max_map_count");
}

void collect_allowances(struct collector *collector)
{
	CLEANUP(cgroup_cache_release) struct cgroup_cache cache = { 0 };
	CLEANUP(map_release) struct map added = { 0 };
	struct machine *machine = collector->machine;
	uint64_t processes = 0, mappings = 0;

	array_for_each_pointer(function, &machine->functions) {
		array_for_each_pointer(device, &function->rdma_devices) {
			array_for_each(objects, &device->objects)
				add_user(collector, &added, objects->process, device);
			array_for_each(holder, &device->holders)
				add_user(collector, &added, holder->process, device);
		}
	}
	array_for_each_pointer(device, &machine->moved_devices)
		array_for_each_pointer(holding, &device->holdings->all)
			add_user(collector, &added, holding->process, device);
	if (machine->allowances.count)
		read_map_limit(collector);
	array_sort(&machine->allowances, by_pinned);
	array_for_each_pointer(allowance, &machine->allowances) {
		if (processes++ < MOST_PROCESSES && mappings < MOST_MAPPINGS)
			allowance->mappings = count_mappings(collector, allowance->process->pid);
		mappings = add_saturating(mappings, allowance->mappings.value);
		collect_cgroup_limits(collector, &cache, allowance);
	}
}

const struct allowance *collect_allowance(struct host *host, struct machine *machine,
					  const struct process *process)
{
	struct collector collector = { host, machine, &machine->arena, .stakes = STAKES_NONE };
	CLEANUP(cgroup_cache_release) struct cgroup_cache cache = { 0 };
	struct allowance *allowance = NULL;

	read_map_limit(&collector);
	array_for_each_pointer(known, &machine->allowances)
		if (known->process == process)
			allowance = known;
	if (!allowance) {
		allowance = arena_new(&machine->arena, struct allowance);
		allowance->process = process;
		collect_cgroup_limits(&collector, &cache, allowance);
	}
	if (!allowance->mappings.known)
		allowance->mappings = count_mappings(&collector, process->pid);
	return allowance;
}
