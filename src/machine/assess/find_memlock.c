// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/units.h"
#include "machine/assess/assess.h"

static bool is_close_to_limit(const struct process *process)
{
	uint64_t limit = process->memlock_limit.value;

	return process->ignores_memlock != TRUTH_YES && process->memlock_limit.known &&
	       limit != UINT64_MAX && fact_positive(process->pinned_bytes) &&
	       process->pinned_bytes.value >= limit - limit / 5;
}

static void find_on_device(struct machine *machine, const struct rdma_device *device,
			   struct map *reported)
{
	array_for_each(objects, &device->objects) {
		const struct process *process = objects->process;
		struct finding *finding;
		const char *name;

		if (!process || !is_close_to_limit(process))
			continue;
		name = describe_process(machine, process);
		if (map_get(reported, name))
			continue;
		map_put(reported, name, reported);
		finding = add_finding(
			machine, device->function, "memlock-near-limit", SEVERITY_WARNING,
			"%s has pinned %s of its memlock limit of %s; past that, registration fails with ENOMEM.",
			name, format_bytes(process->pinned_bytes.value).text,
			format_bytes(process->memlock_limit.value).text);
		finding->fix =
			"Raise memlock where the job starts (LimitMEMLOCK=, limits.conf), or for this process:";
		finding->command =
			arena_printf(&machine->arena, "prlimit --memlock=unlimited --pid %" PRIu64,
				     process->pid);
	}
}

void find_memlock(struct machine *machine)
{
	struct map reported = { 0 };

	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function))
			array_for_each_pointer(device, &function->rdma_devices)
				find_on_device(machine, device, &reported);
	map_release(&reported);
}
