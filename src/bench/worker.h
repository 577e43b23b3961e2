/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One worker's part in a run, whatever starts it and whatever its verbs do. */
#pragma once

#include "base/error.h"
#include "bench/tally.h"

struct job {
	const struct bench_plan *plan;
	struct bench_region region;
	const char *device;
	uint64_t device_workers; /* this one included */
	uint64_t huge_page_size;
};

/* Only create() and destroy() are timed. */
struct workload {
	int (*open)(const struct job *job, void **state, struct error *error);
	/* NULL and errno on failure. */
	void *(*create)(void *state, uint64_t index);
	/* 0 or a positive errno. */
	int (*destroy)(void *object);
	void (*close)(void *state);
};

struct worker {
	const struct workload *workload;
	void *state;
	void **objects;
	uint64_t count, created;
};

int bench_worker_open(struct worker *worker, const struct workload *workload, const struct job *job,
		      struct error *error);
/* Makes all the calls of a step. `tally` must be zeroed; another process may watch its counts. */
void bench_worker_run(struct worker *worker, enum bench_step step, struct bench_tally *tally);
void bench_worker_close(struct worker *worker);
