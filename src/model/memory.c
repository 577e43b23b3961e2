// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/memory.h"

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

bool memory_reading_lapsed(const struct memory *memory, const struct reading *reading)
{
	struct fact now = memory_live_bytes(memory), then = reading->live_bytes;

	return then.known && now.known && now.value != then.value;
}
