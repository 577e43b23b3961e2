// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The vendors' own collectors, and what they use. */
#include "machine/collect/collector.h"
#include "machine/drivers/drivers.h"

void collector_add_tie(struct collector *collector, struct function *function, enum evidence_id id,
		       enum verdict verdict, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);

	*array_push(collector->arena, &function->ties) =
		(struct tie){ id, verdict, arena_strdup(collector->arena, text) };
}

void collector_property(struct collector *collector, const struct property *property,
			struct function *function)
{
	WITH_STAKES(collector, STAKES_NONE);

	property_set(collector->arena, property, function ?: (void *)&collector->machine->system,
		     collector_number(collector, property->file, function ? function->name : ""));
}

static bool is_guest_vf(const struct function *function)
{
	for (const uint16_t *id = function->nic->vf_ids; id && *id; id++)
		if (function->device_id.value == *id)
			return function->kind == FUNCTION_PHYSICAL;
	return false;
}

static void collect_driver(struct collector *collector, const struct nic_driver *nic)
{
	bool first = true;

	array_for_each_pointer(function, &collector->machine->functions) {
		if (function->nic != nic)
			continue;
		if (first && nic->collect_host) {
			WITH_STAKES(collector, STAKES_NONE);
			nic->collect_host(collector);
		}
		function->guest_vf = is_guest_vf(function);
		collector->unseen = &function->use_unseen;
		if (nic->collect_function)
			nic->collect_function(collector, function);
		collector->unseen = NULL;
		first = false;
	}
	if (first && nic->collect_absent) {
		WITH_STAKES(collector, STAKES_NONE);
		nic->collect_absent(collector);
		*array_push(collector->arena, &collector->machine->absent_drivers) = nic;
	}
}

void collect_driver_details(struct collector *collector)
{
	for_each_nic_driver(nic)
		collect_driver(collector, nic);
}
