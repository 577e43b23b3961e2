// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/judge.h"

#include <math.h>

#include "base/map.h"

/* The devices that are judged against each other. */
struct group {
	const char *peers;
	ARRAY(const struct bench_series *) series;
};

struct groups {
	struct arena arena;
	ARRAY(struct group *) list;
	double pairs; /* in all of them */
};

/*
 * Noise is judged on logarithms, where a ratio is a difference, and within runs: a run that is slow
 * on all devices says nothing about fairness.
 */
static double log_time(const struct bench_series *series, size_t run)
{
	return log(series->runs_ms.items[run]);
}

/* From how the ratio of the two devices varies between runs. */
static double margin_of_pair(const struct bench_phase *phase, size_t runs)
{
	AUTO_FREE double *ratios = xcalloc(runs, sizeof(*ratios));
	struct interval interval;

	for (size_t run = 0; run < runs; run++)
		ratios[run] = log_time(phase->slowest, run) - log_time(phase->fastest, run);
	interval = stats_mean_interval(ratios, runs, BENCH_CONFIDENCE);
	return (interval.high - interval.low) / 2;
}

/*
 * From what is left when each device's and each run's own level is taken out. The slowest and the
 * fastest were picked after the fact, so the confidence is shared among all pairs (Bonferroni).
 */
static double margin_of_all_pairs(const struct group *group, double pairs, size_t runs)
{
	size_t devices = group->series.count, degrees = (devices - 1) * (runs - 1);
	AUTO_FREE double *run_levels = xcalloc(runs, sizeof(*run_levels));
	AUTO_FREE double *offsets = xcalloc(runs, sizeof(*offsets));
	double variance = 0;

	array_for_each_pointer(series, &group->series)
		for (size_t run = 0; run < runs; run++)
			run_levels[run] += log_time(series, run) / devices;
	array_for_each_pointer(series, &group->series) {
		for (size_t run = 0; run < runs; run++)
			offsets[run] = log_time(series, run) - run_levels[run];
		variance += pow(stats_deviation(offsets, runs), 2) / (devices - 1);
	}
	return stats_t_quantile(1 - (1 - BENCH_CONFIDENCE) / pairs, degrees) *
	       sqrt(2 * variance / runs);
}

static struct interval spread_interval(const struct bench_phase *phase, const struct group *group,
				       double pairs)
{
	size_t runs = phase->slowest->runs_ms.count;
	double margin;

	if (runs < 2 || group->series.count < 2)
		return (struct interval){ NAN, NAN };
	/* Pooling hides one noisy device among quiet ones, so the pair's own noise is a floor. */
	margin = fmax(margin_of_all_pairs(group, pairs, runs), margin_of_pair(phase, runs));
	return (struct interval){ phase->spread / exp(margin), phase->spread * exp(margin) };
}

static enum bench_verdict verdict_of(const struct bench_phase *phase)
{
	/* A call that fails takes another time than one that works. */
	if (!phase->peers || phase->failures.count || !isfinite(phase->spread))
		return BENCH_UNKNOWN;
	if (phase->spread <= BENCH_FAIR_SPREAD)
		return phase->spread_interval.high <= BENCH_FAIR_BOUND ? BENCH_FAIR :
									 BENCH_INCONCLUSIVE;
	return phase->spread_interval.low > 1 ? BENCH_UNFAIR : BENCH_INCONCLUSIVE;
}

static void judge_group(struct bench_phase *phase, const struct group *group, double pairs)
{
	AUTO_FREE double *means = xcalloc(group->series.count, sizeof(*means));

	phase->peers = group->peers;
	phase->slowest = phase->fastest = group->series.items[0];
	for (size_t i = 0; i < group->series.count; i++) {
		const struct bench_series *series = group->series.items[i];

		means[i] = series->mean_ms;
		if (series->mean_ms >= phase->slowest->mean_ms)
			phase->slowest = series;
		if (series->mean_ms < phase->fastest->mean_ms)
			phase->fastest = series;
	}
	phase->spread = phase->slowest->mean_ms / phase->fastest->mean_ms;
	phase->spread_interval = spread_interval(phase, group, pairs);
	phase->jain = stats_jain(means, group->series.count);
	phase->verdict = verdict_of(phase);
}

static void find_groups(const struct bench_phase *phase, struct groups *groups)
{
	CLEANUP(map_release) struct map by_peers = { 0 };

	array_for_each(series, &phase->series) {
		const char *peers = series->device->peers;
		struct group *group = map_get(&by_peers, peers);

		if (!peers)
			continue;
		if (!group) {
			group = arena_new(&groups->arena, struct group);
			group->peers = peers;
			map_put(&by_peers, peers, group);
		}
		groups->pairs += group->series.count;
		*array_push(&groups->arena, &group->series) = series;
		if (group->series.count == 2)
			*array_push(&groups->arena, &groups->list) = group;
	}
}

static void judge_phase(struct bench_phase *phase)
{
	struct groups groups = { 0 };
	struct group all = { 0 };

	array_for_each(series, &phase->series) {
		size_t runs = series->runs_ms.count;

		series->mean_ms = stats_mean(series->runs_ms.items, runs);
		series->interval_ms =
			stats_mean_interval(series->runs_ms.items, runs, BENCH_CONFIDENCE);
		*array_push(&groups.arena, &all.series) = series;
	}
	find_groups(phase, &groups);
	if (!groups.list.count && all.series.count)
		judge_group(phase, &all, all.series.count * (all.series.count - 1.0) / 2);
	for (size_t i = 0; i < groups.list.count; i++) {
		struct bench_phase candidate = *phase;

		judge_group(&candidate, groups.list.items[i], groups.pairs);
		if (!i || bench_phase_is_worse(&candidate, phase))
			*phase = candidate;
	}
	arena_release(&groups.arena);
}

void bench_judge(struct bench_result *result)
{
	/* An earlier failure leaves fewer objects to destroy, so it spoils the next phase too. */
	for (size_t i = 0; i < result->phases.count; i++) {
		struct bench_phase *phase = &result->phases.items[i];

		judge_phase(phase);
		if (i % BENCH_STEPS == BENCH_DESTROY && phase[-1].failures.count)
			phase->verdict = BENCH_UNKNOWN;
	}
}
