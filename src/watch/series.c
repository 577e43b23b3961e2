// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/series.h"

#include <math.h>

void history_push(double *history, size_t count, double value)
{
	if (count == GROWTH_HISTORY)
		memmove(history, history + 1, --count * sizeof(*history));
	history[count] = value;
}

void series_forget(struct series *series)
{
	series->first_bytes = fact_unknown(NULL);
	for (size_t i = 0; i < GROWTH_HISTORY; i++)
		series->history[i] = NAN;
}

void series_begin(struct series *series, size_t count)
{
	history_push(series->history, count, NAN);
	series->bytes = fact_unknown(NULL);
	memset(series->objects, 0, sizeof(series->objects));
}

void series_set(struct series *series, size_t count, enum method method, struct fact bytes)
{
	if (!bytes.known || bytes.value > INT64_MAX)
		return;
	/* The step from one method to another is not growth. */
	if (series->method != method)
		series_forget(series);
	series->method = method;
	series->bytes = fact_known(bytes.value, NULL);
	if (!series->first_bytes.known)
		series->first_bytes = series->bytes;
	series->history[count - 1] = (double)bytes.value;
}

void series_set_objects(struct series *series, enum rdma_kind kind, struct fact objects)
{
	if (!objects.known || objects.value > INT64_MAX)
		return;
	series->objects[kind] = fact_known(objects.value, NULL);
	if (!series->first_objects[kind].known)
		series->first_objects[kind] = series->objects[kind];
}

bool series_change(const struct series *series, int64_t *bytes)
{
	*bytes = (int64_t)series->bytes.value - (int64_t)series->first_bytes.value;
	return series->bytes.known;
}
