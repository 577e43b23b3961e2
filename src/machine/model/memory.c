// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/memory.h"

#include <stdio.h>

#include "base/text.h"

const char *method_name(enum method method)
{
	static const char *const names[] = {
		[METHOD_UNKNOWN] = "unknown",	[METHOD_ESTIMATE] = "estimate",
		[METHOD_COUNTER] = "counter",	[METHOD_DRIVER_TABLES] = "driver-tables",
		[METHOD_COMBINED] = "combined", [METHOD_IOMMU_TABLE] = "iommu-table",
		[METHOD_MEASURED] = "measured",
	};

	return names[method];
}

const struct reading *memory_reading(const struct memory *memory, enum method method)
{
	array_for_each(reading, &memory->readings)
		if (reading->method == method)
			return reading;
	return NULL;
}

const struct reading *memory_live_reading(const struct memory *memory)
{
	const struct reading *tables = memory_reading(memory, METHOD_DRIVER_TABLES);
	const struct reading *counter = memory_reading(memory, METHOD_COUNTER);

	if (tables && tables->bytes.known)
		return tables;
	return counter && counter->bytes.known ? counter : NULL;
}

struct fact memory_live_bytes(const struct memory *memory)
{
	const struct reading *live =
		memory_live_reading(memory) ?: memory_reading(memory, METHOD_COUNTER);

	return live ? live->bytes : fact_unknown("the driver has no figure");
}

bool memory_figure_moved(const struct memory *memory, const struct reading *reading)
{
	struct fact now = memory_live_bytes(memory), then = reading->live_bytes;

	return then.known && now.known && now.value != then.value;
}

bool memory_outgrew(const struct memory *memory, const struct reading *reading)
{
	uint64_t margin = add_saturating(reading->noise_bytes.value, reading->bytes.value / 100);

	if (reading->method != METHOD_MEASURED || !reading->bytes.known)
		return false;
	array_for_each(other, &memory->readings)
		if ((other->method == METHOD_COMBINED || other->method == METHOD_IOMMU_TABLE) &&
		    other->bytes.value > add_saturating(reading->bytes.value, margin))
			return true;
	return false;
}

bool memory_reading_lapsed(const struct memory *memory, const struct reading *reading)
{
	return reading->queues_changed || memory_figure_moved(memory, reading) ||
	       memory_outgrew(memory, reading);
}

bool io_reach_is_shared(const struct io_reach *reach)
{
	return reach->devices.count > 1;
}

bool memory_is_in_shared_total(const struct memory *memory)
{
	return memory->reach && memory->reach->in_totals;
}

bool reading_is_lower_bound(const struct reading *reading)
{
	return reading->bytes.known && reading->low.known && !reading->high.known;
}

bool reading_has_figure(const struct reading *reading)
{
	return reading->bytes.known || reading->low.known || reading->high.known;
}

struct figure reading_figure(const struct reading *reading, bool for_table)
{
	struct figure low = format_bytes(reading->low.value),
		      high = format_bytes(reading->high.value);
	const char *at_least = for_table ? ">=" : "at least ",
		   *at_most = for_table ? "<=" : "at most ";
	struct figure figure = { "unknown" };
	size_t size = sizeof(figure.text);

	if (reading->bytes.known) {
		snprintf(figure.text, size, "%s%.14s",
			 reading_is_lower_bound(reading) ? at_least : "",
			 format_bytes(reading->bytes.value).text);
	} else if (reading->low.known && reading->high.known) {
		char *unit = strchrnul(low.text, ' ');

		if (ends_with(high.text, unit))
			*unit = '\0';
		snprintf(figure.text, size, "%.12s to %.12s", low.text, high.text);
	} else if (reading->low.known || reading->high.known) {
		snprintf(figure.text, size, "%s%.14s", reading->low.known ? at_least : at_most,
			 reading->low.known ? low.text : high.text);
	}
	return figure;
}

const char *describe_memory(struct arena *arena, const struct reading *reading)
{
	if (!reading_has_figure(reading))
		return "an unknown amount of memory";
	return arena_printf(arena, "%s (%s)", reading_figure(reading, false).text,
			    method_name(reading->method));
}
