// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/worker.h"

#include <errno.h>

#include "base/clock.h"

int bench_worker_open(struct worker *worker, const struct workload *workload, const struct job *job,
		      struct error *error)
{
	int err;

	*worker = (struct worker){ .workload = workload, .count = job->plan->count };
	err = workload->open(job, &worker->state, error);
	if (err)
		return err;
	/* Written now, so that no page fault of ours falls into the timed loop. */
	worker->objects = xreallocarray(NULL, worker->count, sizeof(*worker->objects));
	explicit_bzero(worker->objects, worker->count * sizeof(*worker->objects));
	return 0;
}

static void create_all(struct worker *worker, struct bench_tally *tally)
{
	for (uint64_t i = 0; i < worker->count; i++) {
		int64_t start = monotonic_ns();
		void *object = worker->workload->create(worker->state, i);

		if (object) {
			histogram_add(&tally->latency, monotonic_ns() - start);
			worker->objects[worker->created++] = object;
		} else {
			bench_failures_add(&tally->failures, errno, 1);
		}
	}
}

static void destroy_all(struct worker *worker, struct bench_tally *tally)
{
	for (uint64_t i = 0; i < worker->created; i++) {
		int64_t start = monotonic_ns();
		int code = worker->workload->destroy(worker->objects[i]);

		if (code)
			bench_failures_add(&tally->failures, code, 1);
		else
			histogram_add(&tally->latency, monotonic_ns() - start);
	}
	worker->created = 0;
}

void bench_worker_run(struct worker *worker, enum bench_step step, struct bench_tally *tally)
{
	tally->workers = 1;
	tally->start_ns = monotonic_ns();
	if (step == BENCH_CREATE)
		create_all(worker, tally);
	else
		destroy_all(worker, tally);
	tally->end_ns = monotonic_ns();
	tally->worker_ns = tally->end_ns - tally->start_ns;
}

void bench_worker_close(struct worker *worker)
{
	free(worker->objects);
	worker->workload->close(worker->state);
}
