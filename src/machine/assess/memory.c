// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/assess/assess.h"

static const char *why_unknown(struct machine *machine, const struct function *function)
{
	const struct io_reach *reach = function->memory.reach;
	const struct reading *counter = memory_reading(&function->memory, METHOD_COUNTER);
	const struct reading *tables = memory_reading(&function->memory, METHOD_DRIVER_TABLES);

	if (function_is_parked_whole(function))
		return "parked: no driver is bound";
	if (reach && fact_positive(reach->bytes))
		return arena_printf(
			&machine->arena,
			"it shares an IOMMU group, whose %zu devices together hold at least %s",
			reach->devices.count, format_bytes(reach->bytes.value).text);
	if (counter && counter->bytes.note)
		return counter->bytes.note;
	if (tables && tables->bytes.note)
		return tables->bytes.note;
	if (function->nic && function->nic->unknown_memory)
		return function->nic->unknown_memory;
	return function->driver ? "its driver has no known counter for host memory" :
				  "its driver is unknown";
}

static bool has_figure(const struct reading *reading)
{
	if (reading->method == METHOD_ESTIMATE)
		return reading->low.known || reading->high.known;
	return reading->bytes.known;
}

/* A walk misses what lies past its deadline, or in RAM that a driver added, as virtio-mem does. */
static bool falls_short(const struct memory *memory, const struct reading *reading)
{
	if (reading->method != METHOD_IOMMU_TABLE)
		return false;
	array_for_each(other, &memory->readings)
		if (other->method < reading->method && other->bytes.value > reading->bytes.value)
			return true;
	return false;
}

void assess_memory(struct machine *machine, struct function *function)
{
	struct memory *memory = &function->memory;

	memory->best = (struct reading){ METHOD_UNKNOWN };
	array_for_each(reading, &memory->readings)
		if (reading->method > memory->best.method && has_figure(reading) &&
		    !memory_reading_lapsed(memory, reading) && !falls_short(memory, reading))
			memory->best = *reading;
	if (memory->best.method <= METHOD_ESTIMATE)
		memory->best.bytes = fact_unknown(why_unknown(machine, function));
}
