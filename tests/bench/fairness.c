// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "../unit.h"
#include "bench/arbiter.h"
#include "bench/judge.h"
#include "bench/simulate.h"
#include "bench/wire.h"

#define assert_near(actual, expected, margin) assert_true(fabs((actual) - (expected)) <= (margin))

static void check_pass(enum bench_scan scan, size_t vfs, size_t start, uint64_t *seed)
{
	struct arbiter arbiter = { scan, vfs, start };
	size_t order[BENCH_MAX_VFS], expected[BENCH_MAX_VFS], count = 0;
	uint64_t density = 1 + random_below(seed, 40);
	struct vf_bitmap pending = { 0 };

	for (size_t i = 0; i < vfs; i++) {
		if (!random_below(seed, density)) {
			expected[count++] = (start + i) % vfs;
			vf_bitmap_set(&pending, (start + i) % vfs);
		}
	}
	/* A bit past the last VF is never served. */
	if (vfs < BENCH_MAX_VFS)
		vf_bitmap_set(&pending, vfs + random_below(seed, BENCH_MAX_VFS - vfs));
	assert_int_equal(bench_arbiter_pass(&arbiter, &pending, order), count);
	assert_memory_equal(order, expected, count * sizeof(*order));
	assert_int_equal(arbiter.start, scan == BENCH_SCAN_FIXED ? start : (start + 1) % vfs);
}

static void each_pending_vf_is_served_once_a_pass(void **state)
{
	uint64_t seed = 1;

	for (size_t vfs = 1; vfs <= BENCH_MAX_VFS; vfs++) {
		check_pass(BENCH_SCAN_FIXED, vfs, 0, &seed);
		for (size_t start = 0; start < vfs; start++)
			check_pass(BENCH_SCAN_ROTATING, vfs, start, &seed);
	}
}

static void simulate(struct bench_result *result, enum bench_scan scan, uint64_t seed)
{
	result->plan = (struct bench_plan){ .procs = 32,
					    .count = 200,
					    .runs = 3,
					    .region_count = 1,
					    .model = { scan, 8, seed, 1.5 } };
	assert_int_equal(bench_simulate(result, NULL), 0);
	bench_judge(result);
}

static double upper_over_lower(const struct bench_phase *phase)
{
	double halves[2] = { 0 };

	for (size_t i = 0; i < 8; i++)
		halves[i / 4] += phase->series.items[i].mean_ms;
	return halves[1] / halves[0];
}

static void the_fixed_scan_is_flagged_and_the_rotating_one_cleared(void **state)
{
	for (uint64_t seed = 0; seed < 10; seed++) {
		AUTO_BENCH_RESULT struct bench_result fixed = { 0 }, rotating = { 0 };

		simulate(&fixed, BENCH_SCAN_FIXED, seed);
		simulate(&rotating, BENCH_SCAN_ROTATING, seed);
		for (size_t step = 0; step < BENCH_STEPS; step++) {
			assert_near(upper_over_lower(&fixed.phases.items[step]), 1.35, 0.03);
			assert_int_equal(fixed.phases.items[step].verdict, BENCH_UNFAIR);
			assert_near(upper_over_lower(&rotating.phases.items[step]), 1.00, 0.01);
			assert_int_equal(rotating.phases.items[step].verdict, BENCH_FAIR);
		}
	}
}

/* The last device takes `handicap` times as long; `noise` is the most by which a time is off. */
static enum bench_verdict judge_noisy(size_t devices, double handicap, double noise, uint64_t *seed)
{
	AUTO_BENCH_RESULT struct bench_result result = { 0 };
	struct bench_phase *phase = array_push(&result.arena, &result.phases);
	const struct bench_device vf = { .peers = "VFs" };

	for (size_t i = 0; i < devices; i++) {
		struct bench_series *series = array_push(&result.arena, &phase->series);

		series->device = &vf;
		/* Later runs are slower on every device, which is no unfairness and no noise. */
		for (int run = 1; run <= 5; run++)
			*array_push(&result.arena, &series->runs_ms) =
				run * (i == devices - 1 ? handicap : 1) *
				(1 + noise * (random_below(seed, 2001) / 1000.0 - 1));
	}
	bench_judge(&result);
	return phase->verdict;
}

static void noise_is_seldom_called_unfair_and_a_slow_device_always(void **state)
{
	uint64_t seed = 3;

	for (size_t devices = 2; devices <= 32; devices *= 4) {
		unsigned int alarms = 0;

		for (int trial = 0; trial < 400; trial++) {
			alarms += judge_noisy(devices, 1, 0.5, &seed) == BENCH_UNFAIR;
			assert_int_equal(judge_noisy(devices, 1.5, 0.1, &seed), BENCH_UNFAIR);
		}
		assert_in_range(alarms, 0, 400 * 0.075);
	}
	assert_int_equal(judge_noisy(8, 1.09, 0, &seed), BENCH_FAIR);
	assert_int_equal(judge_noisy(8, 1.11, 0, &seed), BENCH_UNFAIR);
	assert_int_equal(judge_noisy(1, 1, 0, &seed), BENCH_UNKNOWN);
}

static void a_slow_device_is_seldom_cleared_by_noise(void **state)
{
	uint64_t seed = 6;
	unsigned int cleared = 0;

	for (int trial = 0; trial < 1000; trial++) {
		cleared += judge_noisy(2, 1.25, 0.6, &seed) == BENCH_FAIR;
		assert_int_equal(judge_noisy(8, 1, 0.04, &seed), BENCH_FAIR);
	}
	assert_in_range(cleared, 0, 1000 * 0.025);
}

static void one_address_is_one_pf_only_on_one_machine(void **state)
{
	char hosts[] =
		"host id=0 name=a boot_id=1\ndevice name=x peers=P peers_are_local=1\n"
		"host id=1 name=b boot_id=2\ndevice name=x peers=P peers_are_local=1\n"
		"device name=y peers=hidden\n"
		"host id=2 name=container boot_id=1\ndevice name=x peers=P peers_are_local=1\n";
	static const char *const expected[] = { "P on a", "P on b", "hidden", "P on a" };
	AUTO_BENCH_RESULT struct bench_result result = { 0 };

	assert_int_equal(bench_wire_get(hosts, &result), 0);
	bench_wire_finish_result(&result);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_string_equal(result.devices.items[i]->peers, expected[i]);
}

static void the_launch_order_rotates_and_keeps_each_devices_workers(void **state)
{
	uint64_t seed = 4;

	for (int trial = 0; trial < 1000; trial++) {
		struct bench_plan plan = { .runs = 1 + random_below(&seed, 12) };
		size_t devices = 1 + random_below(&seed, 12),
		       workers = devices + random_below(&seed, 40);
		unsigned int leaders = 0;

		for (uint64_t run = 0; run < plan.runs; run++) {
			size_t counts[12] = { 0 };

			leaders |= 1U << bench_launch_device(&plan, run, 0, workers, devices);
			for (size_t position = 0; position < workers; position++)
				counts[bench_launch_device(&plan, run, position, workers,
							   devices)]++;
			for (size_t i = 0; i < devices; i++)
				assert_int_equal(counts[i],
						 bench_device_workers(i, workers, devices));
		}
		assert_int_equal(__builtin_popcount(leaders),
				 plan.runs < devices ? plan.runs : devices);
	}
}

static void a_tally_crosses_the_wire_unchanged_and_only_once(void **state)
{
	char host[] = "host id=7 workers=1\ndevice name=a\\x20b workers=1\n";
	AUTO_BENCH_RESULT struct bench_result result = {
		.plan = { .count = 9, .runs = 2, .region_count = 1 }
	};
	AUTO_BUFFER struct buffer line = { 0 };
	struct bench_tally tally = { .workers = 1, .worker_ns = 2500000 };
	const struct bench_series *series;
	AUTO_FREE char *again = NULL;
	uint64_t seed = 5;

	for (int i = 0; i < 1000; i++)
		histogram_add(&tally.latency, random_next(&seed) >> (20 + i % 44));
	for (int code = 1; code <= BENCH_MAX_CAUSES + 2; code++)
		bench_failures_add(&tally.failures, code, code);
	assert_int_equal(bench_wire_get(host, &result), 0);
	bench_wire_put_tally(&line, (struct stage){ 0 }, result.devices.items[0], &tally);
	again = xstrdup(line.data);
	assert_int_equal(bench_wire_get(line.data, &result), 0);
	assert_int_not_equal(bench_wire_get(again, &result), 0);
	assert_int_not_equal(bench_wire_finish_result(&result), 0);

	series = result.phases.items[0].series.items;
	assert_memory_equal(series->latency, &tally.latency, sizeof(tally.latency));
	assert_memory_equal(&series->failures, &tally.failures, sizeof(tally.failures));
	assert_near(series->runs_ms.items[0], 2.5, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_pending_vf_is_served_once_a_pass),
		cmocka_unit_test(the_fixed_scan_is_flagged_and_the_rotating_one_cleared),
		cmocka_unit_test(noise_is_seldom_called_unfair_and_a_slow_device_always),
		cmocka_unit_test(a_slow_device_is_seldom_cleared_by_noise),
		cmocka_unit_test(one_address_is_one_pf_only_on_one_machine),
		cmocka_unit_test(the_launch_order_rotates_and_keeps_each_devices_workers),
		cmocka_unit_test(a_tally_crosses_the_wire_unchanged_and_only_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
