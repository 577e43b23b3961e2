// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* rdmacost-bench: the benchmark on one machine. */
#include <errno.h>
#include <signal.h>

#include "bench/pool.h"
#include "bench/programs/main.h"
#include "bench/programs/verbs.h"

static int run_once(struct bench_result *result, struct stage stage, struct bench_meter *meter)
{
	size_t devices = result->devices.count;
	AUTO_FREE struct bench_tally *tallies = xcalloc(BENCH_STEPS * devices, sizeof(*tallies));
	struct error error;
	int err = bench_pool_run(result, bench_verbs_workload(result->plan.object), stage, meter,
				 tallies, &error);

	/* The pool took the signal only to end the workers first. */
	if (err == -EINTR)
		raise(SIGTERM);
	if (err) {
		meter_clear(&meter->line);
		return fail(STATUS_FAILED, "%s", error.text);
	}
	for (size_t i = 0; i < BENCH_STEPS * devices; i++) {
		stage.step = i / devices;
		if (bench_result_add(result, stage, i % devices, &tallies[i]))
			return fail(STATUS_FAILED, "a worker's measurements are missing");
	}
	return 0;
}

int bench_measure(struct bench_args *args, struct bench_scope *scope, struct bench_meter *meter)
{
	struct bench_result *result = &args->result;
	const struct bench_plan *plan = &result->plan;
	struct host *host = host_open_live(NULL);
	int status = bench_admit(host, args, scope, result);

	host_close(host);
	status = status ?: bench_check_output(&args->output);
	if (status)
		return status;
	bench_result_prepare(result);
	/* Each run goes through the whole sweep, so that drift falls on all its points alike. */
	for (uint64_t i = 0; !status && i < plan->runs * plan->region_count; i++)
		status = run_once(result,
				  (struct stage){ i % plan->region_count, i / plan->region_count },
				  meter);
	return status;
}
