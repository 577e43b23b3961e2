// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/command.h"

#include <inttypes.h>

#include "base/parse.h"
#include "bench/judge.h"
#include "bench/print.h"
#include "bench/simulate.h"

static int show_progress(void *meter, const struct progress *progress)
{
	bench_meter_show(meter, progress);
	return 0;
}

static int run_model(struct bench_request *request)
{
	struct bench_plan *plan = &request->result.plan;
	struct bench_meter meter = bench_meter_start(plan);
	int err;

	plan->procs = plan->procs ?: BENCH_WORKERS_PER_DEVICE * plan->model.vfs;
	if (plan->procs < plan->model.vfs)
		return fail(STATUS_USAGE,
			    "%" PRIu64 " VFs need as many workers; raise --procs or lower --vfs",
			    plan->model.vfs);
	err = bench_simulate(&request->result, (struct observer){ show_progress, &meter });
	bench_meter_clear(&meter);
	if (err)
		return fail(STATUS_FAILED, "the model failed: %s", strerror(-err));
	/* Opened late, so that Ctrl-C leaves no temporary file. A model can be run again. */
	return output_open(&request->output, stdout);
}

static void mention_forgotten_mpi(void)
{
	const char *size = getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("PMI_SIZE");
	uint64_t ranks;

	if (!parse_u64(size ?: getenv("SLURM_STEP_NUM_TASKS"), &ranks) && ranks > 1)
		notice("without --mpi, each of the %" PRIu64 " ranks runs a benchmark of its own",
		       ranks);
}

static int present(struct bench_request *request)
{
	struct output *output = &request->output;
	uint64_t failures = 0;

	bench_judge(&request->result);
	if (output->format == FORMAT_JSON)
		bench_print_json(output->stream, &request->result);
	else
		bench_print_table(output->stream, &request->result);
	if (output_commit(output))
		return STATUS_FAILED;
	array_for_each(phase, &request->result.phases)
		failures += phase->failures.count;
	return failures ? fail(STATUS_FAILED,
			       "%" PRIu64 " of the calls failed; the result says why", failures) :
			  STATUS_DONE;
}

static void request_release(struct bench_request *request)
{
	output_release(&request->output);
	bench_result_release(&request->result);
}

static int run(const struct command *command, int argc, char **argv)
{
	CLEANUP(request_release) struct bench_request request = { 0 };
	int status = bench_parse_options(command, argc, argv, &request);

	if (status)
		return status;
	if (!request.mpi)
		mention_forgotten_mpi();
	status = request.result.plan.model.scan ? run_model(&request) :
						  bench_run_on_devices(&request);
	return status || !request.output.stream ? status : present(&request);
}

const struct command command_bench = {
	.name = "bench",
	.summary = "Time the control path, and judge its fairness across devices",
	.usage = "mr|ah|qp|cq|pd [OPTION...]",
	.help = "      --procs N         workers, spread over the devices (4 a device)\n"
		"      --count N         objects that each creates and then destroys (500)\n"
		"      --runs N          repeats, with rotated launch order (5)\n"
		"      --device NAME     use this device; may be repeated (all)\n"
		"  -y, --yes             run on a device that others may be using\n"
		"      --mpi             be one worker of a job under mpirun or srun\n"
		"      --size SIZES      of a region: 64K, 4K,2M or 4K..1G, which doubles (4K)\n"
		"      --pages KINDS     small, huge or small,huge (small)\n"
		"      --touch WHEN      write to the memory first: yes, no or yes,no (yes)\n"
		"      --model SCAN      no device, but a model of a PF: fixed or rotating\n"
		"      --vfs N           the model's VFs (8)\n"
		"      --turnaround X    service times before a VF can post again (1.5)\n"
		"      --seed N          of the model's jitter (1)\n",
	.run = run,
};
