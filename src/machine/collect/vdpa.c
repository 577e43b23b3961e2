// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A vDPA device lends a function's queues to a guest. Its driver stays bound, and sees no verbs. */
#include "base/text.h"
#include "machine/collect/collector.h"

void collect_vdpa(struct collector *collector)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "/sys/bus/vdpa/devices");
	array_for_each_pointer(name, &names) {
		AUTO_FREE char *target = NULL;
		struct function *nearest = NULL;
		char *rest;

		if (collector_link(collector, &target, "/sys/bus/vdpa/devices/%s", name))
			continue;
		rest = target;
		for (const char *step; (step = strsep(&rest, "/")) && rest;)
			nearest = map_get(&collector->machine->functions_by_name, step) ?: nearest;
		if (nearest)
			collector_add_tie(collector, nearest, EVIDENCE_VDPA, VERDICT_BUSY,
					  "it backs the vDPA device %s", name);
	}
}
