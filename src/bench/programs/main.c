// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Both executables take the arguments of `rdmacost bench`. */
#include "bench/programs/main.h"

#include <fcntl.h>
#include <locale.h>

#include "bench/programs/verbs.h"

/*
 * Providers print warnings to standard output, which is the result's. So it leads to standard error
 * except between two of these calls.
 */
static void swap_stdout(void)
{
	static int other = STDERR_FILENO;
	int current = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	fflush(stdout);
	dup2(other, STDOUT_FILENO);
	if (other != STDERR_FILENO)
		close(other);
	other = current;
}

int bench_check_output(struct output *output)
{
	int status;

	swap_stdout();
	status = output_open(output, stdout);
	swap_stdout();
	/* It is made again at the end, so that no death leaves it behind. A pipe must stay open. */
	if (output->file.temporary) {
		output_release(output);
		output->stream = NULL;
	}
	return status;
}

static int run(int argc, char **argv)
{
	CLEANUP(bench_args_release) struct bench_args args = { 0 };
	struct bench_meter meter = { &args.result.plan, meter_start() };
	struct bench_scope scope = { 0 };
	int status;

	setlocale(LC_CTYPE, "");
	if (bench_parse_options(&command_bench, argc, argv, &args))
		return STATUS_USAGE;
	if (args.result.plan.model.scan)
		return fail_usage(&command_bench, "this is a part of rdmacost, and runs no model");
	swap_stdout();
	bench_verbs_list_devices(&args.result.arena, &scope.devices);
	status = bench_measure(&args, &scope, &meter);
	meter_clear(&meter.line);
	if (status || !bench_result_is_complete(&args.result))
		return status;
	swap_stdout();
	status = bench_print_result(&args);
	swap_stdout();
	return status;
}

static bool finished;

/* Otherwise a library's exit() would pass for our own status, and 0 for a result. */
static void catch_exit(void)
{
	if (!finished)
		_exit(fail(STATUS_FAILED, "a provider or the MPI library ended the benchmark"));
}

int main(int argc, char **argv)
{
	int status;

	atexit(catch_exit);
	status = run(argc, argv);
	finished = true;
	return status;
}
