// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "base/map.h"
#include "base/text.h"
#include "bench/saved.h"

/* A table typed in from elsewhere may not say what was registered. */
static bool is_same_phase(const struct bench_phase *a, const struct bench_phase *b)
{
	return streq(a->name, b->name) &&
	       (!a->region.bytes || !b->region.bytes ||
		(a->region.bytes == b->region.bytes && a->region.huge == b->region.huge &&
		 a->region.touched == b->region.touched));
}

static const struct bench_phase *find_phase(const struct bench_result *result,
					    const struct bench_phase *wanted)
{
	array_for_each(phase, &result->phases)
		if (is_same_phase(phase, wanted))
			return phase;
	return NULL;
}

static struct bench_change change_of(const struct bench_series *before,
				     const struct bench_series *after)
{
	struct bench_change change = {
		(before ?: after)->device->label, before, after, NAN, { NAN, NAN }
	};
	struct interval ms;

	if (!before || !after)
		return change;
	ms = stats_change_interval(before->runs_ms.items, before->runs_ms.count,
				   after->runs_ms.items, after->runs_ms.count, BENCH_CONFIDENCE);
	change.percent = 100 * (after->mean_ms / before->mean_ms - 1);
	/* A time cannot fall below zero. */
	if (ms.low < -before->mean_ms)
		ms.low = -before->mean_ms;
	change.interval = (struct interval){ 100 * ms.low / before->mean_ms,
					     100 * ms.high / before->mean_ms };
	return change;
}

static void compare_phases(const struct bench_phase *before, const struct bench_phase *after,
			   struct bench_diff *diff)
{
	struct bench_phase_change *change = array_push(&diff->arena, &diff->phases);
	CLEANUP(map_release) struct map earlier = { 0 }, later = { 0 };

	*change = (struct bench_phase_change){ before, after };
	array_for_each(series, &after->series)
		map_put(&later, series->device->label, series);
	array_for_each(series, &before->series) {
		map_put(&earlier, series->device->label, series);
		*array_push(&diff->arena, &change->devices) =
			change_of(series, map_get(&later, series->device->label));
	}
	array_for_each(series, &after->series)
		if (!map_get(&earlier, series->device->label))
			*array_push(&diff->arena, &change->devices) = change_of(NULL, series);
}

static void list_unmatched(const struct bench_result *own, const struct bench_result *other,
			   struct bench_diff *diff)
{
	array_for_each(phase, &own->phases) {
		AUTO_FREE char *title = bench_phase_title(phase);

		if (!find_phase(other, phase))
			*array_push(&diff->arena, &diff->unmatched) =
				arena_strdup(&diff->arena, title);
	}
}

static void compare_conditions(const struct bench_saved_result *before,
			       const struct bench_saved_result *after, struct bench_diff *diff)
{
	CLEANUP(map_release) struct map earlier = { 0 }, later = { 0 };

	array_for_each(condition, &after->conditions)
		map_put(&later, condition->name, (void *)condition->value);
	array_for_each(condition, &before->conditions) {
		const char *now = map_get(&later, condition->name);

		map_put(&earlier, condition->name, condition);
		if (!streq(condition->value, now))
			*array_push(&diff->arena, &diff->conditions) =
				(struct bench_condition){ condition->name, condition->value, now };
	}
	array_for_each(condition, &after->conditions)
		if (!map_get(&earlier, condition->name))
			*array_push(&diff->arena, &diff->conditions) =
				(struct bench_condition){ condition->name, NULL, condition->value };
}

void bench_saved_compare(const struct bench_saved_result *before,
			 const struct bench_saved_result *after, struct bench_diff *diff)
{
	diff->has_model = before->is_model || after->is_model;
	array_for_each(phase, &before->result.phases) {
		const struct bench_phase *match = find_phase(&after->result, phase);

		if (match)
			compare_phases(phase, match, diff);
	}
	list_unmatched(&before->result, &after->result, diff);
	list_unmatched(&after->result, &before->result, diff);
	compare_conditions(before, after, diff);
}
