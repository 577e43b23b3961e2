// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include "base/text.h"
#include "base/words.h"
#include "bpf/available.h"
#include "common/options.h"
#include "config.h"

enum {
	DEFAULT_STACKS = 5,
	DEFAULT_LINGER_SECONDS = 1,
};

static int take_device(void *target, char *name)
{
	*array_push(NULL, (struct strings *)target) = name;
	return 0;
}

/* `theirs` is what followed `--`. getopt has moved all other operands ahead of it. */
static int take_operands(const struct command *command, const char *tracer, char **rest,
			 char **theirs, struct trace_args *args)
{
	if (!tracer && rest < theirs)
		tracer = *rest++;
	rest += rest + 1 == theirs && streq(*rest, "--"); /* left in place by POSIXLY_CORRECT */
	if (rest < theirs)
		return fail_usage(
			command,
			"unexpected '%s': a command goes after --, a device after --device", *rest);
	if (!streq_any(tracer, "dma", "alloc"))
		return fail_usage(command, "say what to trace: dma or alloc");
	args->traces_dma = streq(tracer, "dma");
	args->command = *rest ? rest : NULL;
	return 0;
}

static int parse_args(const struct command *command, int argc, char **argv, struct trace_args *args)
{
	bool for_dma = false, for_alloc = false, lingers = false, verbose = false;
	const struct option_row options[] = {
		{ "seconds", 0, "N", "stop after N seconds at the latest",
		  .seconds = &args->seconds },
		{ "device", 0, "DEVICE", "dma: only this device; may be repeated", .set = &for_dma,
		  .take = take_device, &args->devices },
		{ "callers", 0, NULL, "dma: also group by calling function",
		  .set = &args->callers },
		{ "events", 0, NULL, "dma: also print one line for each call",
		  .set = &args->events },
		{ "top", 0, "N", "alloc: list the N largest stacks (5)", .set = &for_alloc,
		  .number = &args->stacks.top, 0, UINT32_MAX },
		{ "module", 0, "NAME", "alloc: list the stacks of this module only",
		  .set = &for_alloc, .text = &args->stacks.module },
		{ "verbose", 'v', NULL, "alloc: print each stack whole", .set = &verbose },
		{ "linger", 0, "N", "alloc: after COMMAND, wait for N steady seconds (1)",
		  .set = &lingers, .seconds = &args->linger_seconds },
		{ 0 },
	};
	int dashes = runner_find_dashes(argc, argv);
	/* Taken first, so that options may follow it under POSIXLY_CORRECT too. */
	const char *tracer = argc > 1 && *argv[1] != '-' ? argv[optind++] : NULL;
	bool ends_in_dashes = streq(argv[argc - 1], "--");

	if (options_parse(command, options, &args->output, argc, argv))
		return STATUS_USAGE;
	if (ends_in_dashes && !dashes)
		return fail_usage(command, "a command must follow --");
	if (take_operands(command, tracer, argv + optind, argv + (dashes ? dashes + 1 : argc),
			  args))
		return STATUS_USAGE;
	if (args->traces_dma && (for_alloc || verbose || lingers))
		return fail_usage(command,
				  "--top, --module, --verbose and --linger are for trace alloc");
	if (!args->traces_dma && (for_dma || args->callers || args->events))
		return fail_usage(command, "--device, --callers and --events are for trace dma");
	if (lingers && !args->command)
		return fail_usage(command, "--linger needs a command; without one, give --seconds");
	args->stacks.brief = !verbose;
	return 0;
}

int trace_wait(struct trace_args *args)
{
	int status = trace_loop_start(&args->loop, args->seconds);

	if (status)
		return status;
	if (!args->command && args->seconds > 0)
		notice("tracing for %g s; Ctrl-C ends it sooner", args->seconds);
	else if (!args->command)
		notice("tracing until Ctrl-C");
	trace_loop_wait(&args->loop);
	return 0;
}

static int run_tracer(struct trace_args *args)
{
#if HAVE_BPF
	return args->traces_dma ? trace_dma(args) : trace_alloc(args);
#else
	struct error error;

	bpf_check_available(&error);
	return fail(STATUS_FAILED, "cannot trace: %s", error.text);
#endif
}

static int trace(struct trace_args *args)
{
	int status = output_open(&args->output, trace_stream(args));

	status = status ?: runner_open(&args->loop.runner, args->command);
	if (status)
		return status;
	/* Whoever ends the trace ends the command, or we would wait for it with nothing to do. */
	args->loop.runner.ends_command = true;
	uname(&args->system);
	status = run_tracer(args) ?: output_commit(&args->output);
	runner_close(&args->loop.runner);
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct trace_args args = { .stacks.top = DEFAULT_STACKS,
				   .linger_seconds = DEFAULT_LINGER_SECONDS };
	bool has_command = runner_find_dashes(argc, argv);
	int status = parse_args(command, argc, argv, &args) ?: trace(&args);

	output_release(&args.output);
	free(args.devices.items);
	if (status && status < STATUS_WRAPPER_FAILED && has_command)
		return STATUS_WRAPPER_FAILED;
	return status ?: args.loop.runner.status;
}

const struct command command_trace = {
	.name = "trace",
	.summary = "Trace DMA mappings, or the kernel memory that a command leaves allocated",
	.usage = "dma|alloc [OPTION...] [-- COMMAND...]",
	.run = run,
};
