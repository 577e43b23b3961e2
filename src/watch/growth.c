// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/growth.h"

#include <math.h>
#include <sys/param.h>

#include "base/units.h"

static void begin_sample(struct growth *growth, double seconds)
{
	if (!growth->samples++)
		series_forget(&growth->unowned);
	array_for_each_pointer(series, &growth->functions)
		series_begin(series, growth->history_count);
	series_begin(&growth->unowned, growth->history_count);
	history_push(growth->seconds, growth->history_count, seconds);
	growth->history_count = MIN(growth->history_count + 1, GROWTH_HISTORY);
}

static struct series *find_series(struct growth *growth, const struct function *function,
				  const char *part)
{
	AUTO_FREE char *key = xasprintf("%s/%s", function->name, part ?: "");
	struct series *series = map_get(&growth->series_by_key, key);

	if (series)
		return series;
	series = arena_new(&growth->arena, struct series);
	series->function = arena_strdup(&growth->arena, function->name);
	series->parent =
		arena_strdup(&growth->arena, function->parent ? function->parent->name : NULL);
	series->part = arena_strdup(&growth->arena, part);
	series_forget(series);
	map_put(&growth->series_by_key, arena_strdup(&growth->arena, key), series);
	*array_push(&growth->arena, &growth->functions) = series;
	return series;
}

/* The counter comes first: it is the only figure that holds still to be read while it grows. */
static const struct reading *live_reading(const struct memory *memory)
{
	const struct reading *counter = memory_reading(memory, METHOD_COUNTER);

	return counter && counter->bytes.known ? counter :
						 memory_reading(memory, METHOD_DRIVER_TABLES);
}

/* A counter lists only the shares that are not zero. */
static void sample_parts(struct growth *growth, const struct function *function,
			 struct series *whole)
{
	bool split = false;

	array_for_each(part, &function->memory.parts) {
		struct series *series;

		if (part->method != METHOD_COUNTER)
			continue;
		split = true;
		series = find_series(growth, function, part->name);
		if (!series->method) {
			*array_push(&growth->arena, &whole->parts) = series;
			series->method = METHOD_COUNTER;
			for (size_t i = 0; i + 1 < growth->history_count; i++) {
				if (isnan(whole->history[i]))
					continue;
				series->history[i] = 0;
				series->first_bytes = fact_known(0, NULL);
			}
		}
		series_set(series, growth->history_count, METHOD_COUNTER,
			   fact_known(part->bytes, NULL));
	}
	array_for_each_pointer(series, &whole->parts)
		if (split && !series->bytes.known)
			series_set(series, growth->history_count, METHOD_COUNTER,
				   fact_known(0, NULL));
}

static struct fact count_objects(const struct function *function, enum rdma_kind kind)
{
	struct fact sum = { function->rdma_devices.count > 0 };

	array_for_each_pointer(device, &function->rdma_devices) {
		sum.known &= device->counts[kind].known;
		sum.value = add_saturating(sum.value, device->counts[kind].value);
	}
	return sum;
}

static void sample_function(struct growth *growth, const struct function *function)
{
	const struct reading *reading = live_reading(&function->memory);
	struct series *whole = find_series(growth, function, NULL);

	if (reading)
		series_set(whole, growth->history_count, reading->method, reading->bytes);
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		series_set_objects(whole, kind, count_objects(function, kind));
	sample_parts(growth, function, whole);
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = *(struct series *const *)left, *b = *(struct series *const *)right;

	return strcmp(a->parent ?: a->function, b->parent ?: b->function) ?:
		       !!a->parent - !!b->parent	?:
		       strcmp(a->function, b->function) ?:
							  strcmp(a->part ?: "", b->part ?: "");
}

void growth_sample(struct growth *growth, const struct machine *machine, double seconds)
{
	begin_sample(growth, seconds);
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function))
			sample_function(growth, function);
	array_sort(&growth->functions, compare_series);
	series_set(&growth->unowned, growth->history_count, METHOD_COUNTER,
		   machine->system.unexplained_bytes);
}

void growth_release(struct growth *growth)
{
	map_release(&growth->series_by_key);
	arena_release(&growth->arena);
}

double series_rate(const struct growth *growth, const struct series *series)
{
	size_t now = growth->history_count - 1, oldest = 0;

	while (oldest < now && isnan(series->history[oldest]))
		oldest++;
	if (growth->seconds[now] <= growth->seconds[oldest])
		return NAN;
	return (series->history[now] - series->history[oldest]) /
	       (growth->seconds[now] - growth->seconds[oldest]);
}
