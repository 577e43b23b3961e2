// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/growth.h"

#include <math.h>
#include <sys/param.h>

static void forget_figures(struct series *series)
{
	series->first_bytes = fact_unknown(NULL);
	for (size_t i = 0; i < GROWTH_HISTORY; i++)
		series->history[i] = NAN;
}

static void push(double *history, size_t count, double value)
{
	if (count == GROWTH_HISTORY)
		memmove(history, history + 1, --count * sizeof(*history));
	history[count] = value;
}

static void begin_sample(struct growth *growth, double seconds)
{
	if (!growth->samples++)
		forget_figures(&growth->unowned);
	array_for_each_pointer(series, &growth->functions) {
		push(series->history, growth->history_count, NAN);
		series->bytes = fact_unknown(NULL);
	}
	push(growth->unowned.history, growth->history_count, NAN);
	growth->unowned.bytes = fact_unknown(NULL);
	push(growth->seconds, growth->history_count, seconds);
	growth->history_count = MIN(growth->history_count + 1, GROWTH_HISTORY);
}

static void set_figure(const struct growth *growth, struct series *series, enum method method,
		       struct fact bytes)
{
	if (!bytes.known || bytes.value > INT64_MAX)
		return;
	/* The step from one method to another is not growth. */
	if (series->method != method)
		forget_figures(series);
	series->method = method;
	series->bytes = fact_known(bytes.value, NULL);
	if (!series->first_bytes.known)
		series->first_bytes = series->bytes;
	series->history[growth->history_count - 1] = (double)bytes.value;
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
	forget_figures(series);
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
		set_figure(growth, series, METHOD_COUNTER, fact_known(part->bytes, NULL));
	}
	array_for_each_pointer(series, &whole->parts)
		if (split && !series->bytes.known)
			set_figure(growth, series, METHOD_COUNTER, fact_known(0, NULL));
}

static void sample_function(struct growth *growth, const struct function *function)
{
	const struct reading *reading = live_reading(&function->memory);
	struct series *whole = find_series(growth, function, NULL);

	if (reading)
		set_figure(growth, whole, reading->method, reading->bytes);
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
	set_figure(growth, &growth->unowned, METHOD_COUNTER, machine->system.unexplained_bytes);
}

void growth_release(struct growth *growth)
{
	map_release(&growth->series_by_key);
	arena_release(&growth->arena);
}

bool series_change(const struct series *series, int64_t *bytes)
{
	*bytes = (int64_t)series->bytes.value - (int64_t)series->first_bytes.value;
	return series->bytes.known;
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
