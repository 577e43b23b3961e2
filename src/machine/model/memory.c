// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/memory.h"

#include "base/units.h"

const char *method_name(enum method method)
{
	static const char *const names[] = {
		[METHOD_UNKNOWN] = "unknown",	[METHOD_ESTIMATE] = "estimate",
		[METHOD_COUNTER] = "counter",	[METHOD_DRIVER_TABLES] = "driver-tables",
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

struct fact memory_live_bytes(const struct memory *memory)
{
	const struct reading *tables = memory_reading(memory, METHOD_DRIVER_TABLES);
	const struct reading *counter = memory_reading(memory, METHOD_COUNTER);

	if (tables && tables->bytes.known)
		return tables->bytes;
	return counter ? counter->bytes : fact_unknown("the driver has no figure");
}

bool memory_figure_moved(const struct memory *memory, const struct reading *reading)
{
	struct fact now = memory_live_bytes(memory), then = reading->live_bytes;

	return then.known && now.known && now.value != then.value;
}

bool memory_reading_lapsed(const struct memory *memory, const struct reading *reading)
{
	return reading->queues_changed || memory_figure_moved(memory, reading);
}

bool reading_is_lower_bound(const struct reading *reading)
{
	return reading->bytes.known && reading->low.known && !reading->high.known;
}

const char *describe_memory(struct arena *arena, const struct reading *reading)
{
	const char *method = method_name(reading->method);
	struct fact low = reading->low, high = reading->high;

	if (reading->bytes.known)
		return arena_printf(arena, "%s%s (%s)",
				    reading_is_lower_bound(reading) ? "at least " : "",
				    format_bytes(reading->bytes.value).text, method);
	if (low.known && high.known)
		return arena_printf(arena, "%s to %s (%s)", format_bytes(low.value).text,
				    format_bytes(high.value).text, method);
	if (low.known || high.known)
		return arena_printf(arena, "%s or %s (%s)",
				    format_bytes(low.known ? low.value : high.value).text,
				    low.known ? "more" : "less", method);
	return "an unknown amount of memory";
}
