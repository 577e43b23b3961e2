/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * One run on this machine: a process for each worker. The caller's process opens no device. It
 * holds the barrier itself, so a worker that dies cannot leave the others waiting.
 */
#pragma once

#include "bench/progress.h"
#include "bench/worker.h"

/*
 * Runs both steps of `stage`, and merges each step's tallies into `tallies[step * devices +
 * device]`. No worker is left when it returns. SIGTERM ends it with -EINTR.
 */
int bench_pool_run(const struct bench_result *result, const struct workload *workload,
		   struct stage stage, struct bench_meter *meter, struct bench_tally *tallies,
		   struct error *error);

/* The job of the worker at that position in the launch order, and the index of its device. */
size_t bench_pool_job_at(const struct bench_result *result, struct stage stage, size_t position,
			 struct job *job);
/* "was killed by SIGSEGV (Segmentation fault)", for the caller to free. */
NEVER_NULL char *bench_pool_describe_death(int wait_status);
