// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/command.h"

#include <inttypes.h>

#include "base/parse.h"
#include "bench/judge.h"
#include "bench/print.h"
#include "bench/simulate.h"

static int run_model(struct bench_args *args)
{
	struct bench_plan *plan = &args->result.plan;
	struct bench_meter meter = { plan, meter_start() };
	int err;

	plan->procs = plan->procs ?: BENCH_WORKERS_PER_DEVICE * plan->model.vfs;
	if (plan->procs < plan->model.vfs)
		return fail(STATUS_USAGE,
			    "%" PRIu64 " VFs need as many workers; raise --procs or lower --vfs",
			    plan->model.vfs);
	err = bench_simulate(&args->result, &meter);
	meter_clear(&meter.line);
	if (err)
		return fail(STATUS_FAILED, "the model failed: %s", strerror(-err));
	return bench_print_result(args);
}

uint64_t bench_launched_tasks(void)
{
	/* mpirun's count comes first: inside an allocation, Slurm's is that of its daemons. */
	const char *size = getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("PMI_SIZE");
	uint64_t tasks;

	return parse_u64(size ?: getenv("SLURM_STEP_NUM_TASKS"), &tasks) ? 1 : tasks;
}

int bench_print_result(struct bench_args *args)
{
	struct output *output = &args->output;
	uint64_t failures = 0;

	if (!output->stream && output_open(output, stdout))
		return STATUS_FAILED;
	bench_judge(&args->result);
	if (output->format == FORMAT_JSON)
		json_print(output->stream, bench_json(&args->result));
	else
		bench_print_table(output->stream, &args->result, args->verbose);
	if (output_commit(output))
		return STATUS_FAILED;
	array_for_each(phase, &args->result.phases)
		failures += phase->failures.count;
	return failures ? fail(STATUS_FAILED,
			       "%" PRIu64 " of the calls failed; the result says why", failures) :
			  STATUS_DONE;
}

void bench_args_release(struct bench_args *args)
{
	output_release(&args->output);
	bench_result_release(&args->result);
}

static int run(const struct command *command, int argc, char **argv)
{
	CLEANUP(bench_args_release) struct bench_args args = { 0 };
	int status = bench_parse_options(command, argc, argv, &args);

	if (status)
		return status;
	if (!args.mpi && bench_launched_tasks() > 1)
		notice("without --mpi, each of the %" PRIu64 " ranks runs a benchmark of its own",
		       bench_launched_tasks());
	return args.result.plan.model.scan ? run_model(&args) : bench_exec(args.mpi, argv);
}

const struct command command_bench = {
	.name = "bench",
	.summary = "Time the control path, and judge its fairness across VFs",
	.usage = "mr|ah|qp|cq|pd [OPTION...]",
	.run = run,
};
