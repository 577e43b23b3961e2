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
	if (!streq_any(tracer, "verbs", "dma", "alloc"))
		return fail_usage(command, "say what to trace: verbs, dma or alloc");
	args->tracer = tracer;
	args->command = *rest ? rest : NULL;
	return 0;
}

static int parse_args(const struct command *command, int argc, char **argv, struct trace_args *args)
{
	bool for_verbs = false, for_dma = false, for_alloc = false, lingers = false,
	     verbose = false;
	const struct option_row options[] = {
		{ "seconds", 0, "N", "stop after N seconds at the latest",
		  .seconds = &args->seconds },
		{ "pid", 0, "PID", "verbs: only this process and its children", .set = &for_verbs,
		  .number = &args->pid, 1, INT32_MAX },
		{ "cgroup", 0, "PATH", "verbs: only this cgroup and those below it",
		  .set = &for_verbs, .text = &args->cgroup },
		{ "histogram", 0, "VERB", "verbs: draw the times of this verb", .set = &for_verbs,
		  .text = &args->view.verb },
		{ "device", 0, "DEVICE", "dma: only this device; may be repeated", .set = &for_dma,
		  .take = take_device, &args->devices },
		{ "callers", 0, NULL, "dma: also group by calling function", .set = &args->callers,
		  .keeps_prefixes = true },
		{ "events", 0, NULL, "verbs, dma: also print one line for each call",
		  .set = &args->events },
		{ "top", 0, "N", "alloc: list the N largest stacks (5)", .set = &for_alloc,
		  .number = &args->stacks.top, 0, UINT32_MAX },
		{ "module", 0, "NAME", "alloc: list the stacks of this module only",
		  .set = &for_alloc, .text = &args->stacks.module },
		{ "verbose", 'v', NULL, "verbs: list every row; alloc: whole stacks",
		  .set = &verbose },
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
	if (!streq(args->tracer, "alloc") && (for_alloc || lingers))
		return fail_usage(command, "--top, --module and --linger are for trace alloc");
	if (!streq(args->tracer, "dma") && (for_dma || args->callers))
		return fail_usage(command, "--device and --callers are for trace dma");
	if (!streq(args->tracer, "verbs") && for_verbs)
		return fail_usage(command, "--pid, --cgroup and --histogram are for trace verbs");
	if (streq(args->tracer, "dma") && verbose)
		return fail_usage(command, "-v and --verbose are for trace alloc and trace verbs");
	if (streq(args->tracer, "alloc") && args->events)
		return fail_usage(command, "--events is for trace dma and trace verbs");
	if (args->pid && args->cgroup)
		return fail_usage(command, "give --pid or --cgroup, not both");
	if (lingers && !args->command)
		return fail_usage(command, "--linger needs a command; without one, give --seconds");
	args->view.verbose = verbose;
	args->stacks.brief = !verbose;
	return 0;
}

void trace_print_json(const struct trace_args *args, struct json_object *document)
{
	(trace_follows_events(args) ? json_print_line : json_print)(args->output.stream, document);
}

int trace_wait(struct trace_args *args)
{
	int status = trace_loop_start(&args->loop, args->seconds);

	if (status)
		return status;
	if (!args->command)
		waiting_announce("tracing", args->seconds);
	trace_loop_wait(&args->loop);
	return 0;
}

static int run_tracer(struct trace_args *args)
{
#if HAVE_BPF
	if (streq(args->tracer, "verbs"))
		return trace_verbs(args);
	return streq(args->tracer, "dma") ? trace_dma(args) : trace_alloc(args);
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
	.summary = "Trace verbs, DMA mappings, or the kernel memory that stays allocated",
	.usage = "verbs|dma|alloc [OPTION...] [-- COMMAND...]",
	.run = run,
};
