/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The measurements of one phase of one run: a worker's, or those of all a device's workers. */
#pragma once

#include "bench/result.h"

struct bench_tally {
	uint64_t workers;
	uint64_t worker_ns;	   /* summed over the workers */
	uint64_t start_ns, end_ns; /* the earliest and the latest */
	struct bench_failures failures;
	struct histogram latency;
};

/* Where in the plan a tally belongs. */
struct stage {
	uint64_t region, run, step;
};

void bench_tally_merge(struct bench_tally *into, const struct bench_tally *from);

/* How many places the launch order of `devices` has moved on in that run. */
size_t bench_launch_rotation(const struct bench_plan *plan, uint64_t run, size_t devices);
/* The device of the worker that is launched at `position`. Each keeps its number of workers. */
size_t bench_launch_device(const struct bench_plan *plan, uint64_t run, size_t position,
			   size_t workers, size_t devices);
size_t bench_device_workers(size_t device, size_t workers, size_t devices);

/* Adds an empty series for every device to every phase of the plan. */
void bench_result_prepare(struct bench_result *result);
/* A device's runs must arrive in order, and once each. -EPROTO otherwise. */
int bench_result_add(struct bench_result *result, struct stage stage, size_t device,
		     const struct bench_tally *tally);
bool bench_result_is_complete(const struct bench_result *result);
