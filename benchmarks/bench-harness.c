// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the timed loop adds to a verb that does nothing, beside two bare reads of the clock. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "bench/worker.h"

enum {
	CALLS = 100000,
	ROUNDS = 201,
};

static int open_nothing(const struct job *job, void **state, struct error *error)
{
	*state = state;
	return 0;
}

static void *create_nothing(void *state, uint64_t index)
{
	return state;
}

static int destroy_nothing(void *object)
{
	return 0;
}

static void close_nothing(void *state)
{
}

static const struct workload nothing = { open_nothing, create_nothing, destroy_nothing,
					 close_nothing };

static double harness_ns(uint64_t calls)
{
	struct bench_plan plan = { .count = calls };
	struct bench_tally tallies[BENCH_STEPS] = { 0 };
	struct worker worker;

	bench_worker_open(&worker, &nothing, &(struct job){ &plan }, NULL);
	bench_worker_run(&worker, BENCH_CREATE, &tallies[BENCH_CREATE]);
	bench_worker_run(&worker, BENCH_DESTROY, &tallies[BENCH_DESTROY]);
	bench_worker_close(&worker);
	return (tallies[0].worker_ns + tallies[1].worker_ns) / 2.0 / calls;
}

static double two_clock_reads_ns(void)
{
	int64_t start = monotonic_ns();

	for (int i = 0; i < 2 * CALLS; i++) {
		monotonic_ns();
		monotonic_ns();
	}
	return (monotonic_ns() - start) / 2.0 / CALLS;
}

static double peak_bytes(uint64_t calls)
{
	struct rusage usage = { 0 };
	pid_t pid = fork();

	if (!pid)
		_exit(harness_ns(calls) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
	wait4(pid, NULL, 0, &usage);
	return usage.ru_maxrss * 1024.0;
}

int main(void)
{
	double clocks[ROUNDS], harness[ROUNDS], ratios[ROUNDS], base = peak_bytes(1);

	for (uint64_t calls = CALLS; calls <= BENCH_MAX_COUNT; calls *= 10)
		printf("%8.0f objects: %.1f bytes of memory each\n", (double)calls,
		       (peak_bytes(calls) - base) / calls);
	for (int i = 0; i < ROUNDS; i++) {
		clocks[i] = two_clock_reads_ns();
		harness[i] = harness_ns(CALLS);
		ratios[i] = harness[i] / clocks[i];
	}
	printf("two clock reads %.1f ns, harness %.1f ns a call: ratio %.2f (target 1.5 at most)\n",
	       stats_median(clocks, ROUNDS), stats_median(harness, ROUNDS),
	       stats_median(ratios, ROUNDS));
	return 0;
}
