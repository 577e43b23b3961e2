// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Limits that the users of RDMA devices are about to meet. */
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "machine/assess/assess.h"

/* What newer distributions have raised the kernel's 65,530 to. */
#define AMPLE_MAP_COUNT UINT64_C(1048576)

static void find_memlock(struct machine *machine, const struct function *function,
			 const struct process *process)
{
	uint64_t limit = process->memlock_limit.value;
	struct memlock_origin origin;
	struct finding *finding;

	if (process->ignores_memlock == TRUTH_YES || !process->memlock_limit.known)
		return;
	if (fact_positive(process->pinned_bytes) &&
	    is_near_limit(process->pinned_bytes.value, limit))
		finding = add_finding(
			machine, function, "memlock-near-limit", SEVERITY_WARNING,
			"%s has pinned %s of its memlock limit of %s; past that, registration fails with ENOMEM.",
			describe_process(machine, process),
			format_bytes(process->pinned_bytes.value).text, format_bytes(limit).text);
	else if (limit <= LOW_MEMLOCK)
		finding = add_finding(
			machine, function, "memlock-low", SEVERITY_WARNING,
			"%s may pin only %s. Registering more fails, and leaves no trace in what it has pinned.",
			describe_process(machine, process), format_bytes(limit).text);
	else
		return;
	origin = memlock_origin_of_job(&machine->arena, process->job);
	finding->fix =
		origin.fix ?
			arena_printf(&machine->arena, "%s For this process:", origin.fix) :
			"Raise memlock where the job starts (LimitMEMLOCK=, limits.conf), or for this process:";
	finding->command = memlock_command(&machine->arena, process);
}

const char *memlock_command(struct arena *arena, const struct process *process)
{
	return arena_printf(arena, "prlimit --memlock=unlimited --pid %" PRIu64, process->pid);
}

const char *map_count_command(struct arena *arena, uint64_t limit)
{
	uint64_t ample = limit < AMPLE_MAP_COUNT / 2 ? AMPLE_MAP_COUNT :
			 limit < INT32_MAX / 2	     ? 2 * limit :
						       INT32_MAX;

	return arena_printf(arena, "sysctl -w vm.max_map_count=%" PRIu64, ample);
}

const char *cgroup_limit_command(struct arena *arena, const struct cgroup_limit *limit)
{
	/* Twice as much, since someone meant there to be a limit. */
	uint64_t more = add_saturating(limit->limit, limit->limit ?: 1);
	AUTO_FREE char *file = text_shell_word(limit->file);
	AUTO_FREE char *setting = text_shell_word(
		limit->device ? arena_printf(arena, "%s%s%s %s=%" PRIu64, limit->device,
					     limit->index ? " index=" : "", limit->index ?: "",
					     limit->resource, more < INT32_MAX ? more : INT32_MAX) :
				arena_printf(arena, "%" PRIu64, more));

	return arena_printf(arena, "echo %s | tee %s", setting, file);
}

static void find_map_count(struct machine *machine, const struct function *function,
			   const struct allowance *allowance)
{
	struct fact limit = machine->system.max_map_count;
	struct finding *finding;

	if (!limit.known || !allowance->mappings.known ||
	    !is_near_limit(allowance->mappings.value, limit.value))
		return;
	finding = add_finding(
		machine, function, "map-count-near-limit", SEVERITY_WARNING,
		"%s has %" PRIu64 " of the %" PRIu64
		" mappings that vm.max_map_count allows; past that, new queues and registrations fail with ENOMEM or EAGAIN.",
		describe_process(machine, allowance->process), allowance->mappings.value,
		limit.value);
	finding->fix = "Raise it, and keep that in /etc/sysctl.d:";
	finding->command = map_count_command(&machine->arena, limit.value);
}

static bool is_about(const struct cgroup_limit *limit, const struct rdma_device *device)
{
	uint64_t index;

	return device && streq(device->name_abroad ?: device->name, limit->device) &&
	       (!limit->index || (!parse_u64(limit->index, &index) && device->index.known &&
				  device->index.value == index));
}

const struct rdma_device *limited_device(const struct machine *machine,
					 const struct cgroup_limit *limit)
{
	const struct rdma_device *ours = map_get(&machine->rdma_by_name, limit->device);

	if (is_about(limit, ours))
		return ours;
	array_for_each_pointer(device, &machine->moved_devices)
		if (is_about(limit, device))
			return device;
	return NULL;
}

static void find_rdma_cgroup(struct machine *machine, const struct cgroup_limit *limit,
			     struct map *reported)
{
	const struct rdma_device *device = limited_device(machine, limit);
	struct finding *finding;
	const char *key;

	/* A limit of 0 keeps a job off a device, and is meant so. */
	if (!device || !machine_shows(machine, device->function) || !fact_positive(limit->used) ||
	    !is_near_limit(limit->used.value, limit->limit))
		return;
	key = arena_printf(&machine->arena, "%s %s %s", limit->file, device->name, limit->resource);
	if (map_get(reported, key))
		return;
	map_put(reported, key, reported);
	finding = add_finding(machine, device->function, "rdma-cgroup-near-limit", SEVERITY_WARNING,
			      "The cgroup %s holds %" PRIu64 " of the %" PRIu64
			      " %s that it may have on %s; past that, verbs fail with EAGAIN.",
			      limit->cgroup, limit->used.value, limit->limit,
			      streq(limit->resource, "hca_handle") ? "contexts" : "objects",
			      device->name);
	finding->fix = "Raise the limit in whatever made the cgroup, or until that is gone:";
	finding->command = cgroup_limit_command(&machine->arena, limit);
}

void find_limits(struct machine *machine)
{
	CLEANUP(map_release) struct map reported = { 0 };

	array_for_each_pointer(allowance, &machine->allowances) {
		array_for_each_pointer(function, &allowance->functions) {
			if (machine_shows(machine, function)) {
				find_memlock(machine, function, allowance->process);
				find_map_count(machine, function, allowance);
				break;
			}
		}
		array_for_each_pointer(limit, &allowance->rdma.list)
			find_rdma_cgroup(machine, limit, &reported);
	}
}
