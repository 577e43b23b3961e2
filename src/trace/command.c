// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include <errno.h>

#include "base/text.h"
#include "bpf/available.h"
#include "config.h"

enum {
	OPTION_WORD = 1, /* getopt's mark for what is not an option */
	OPTION_SECONDS = OPTION_OWN,
	OPTION_DEVICE,
	OPTION_CALLERS,
	OPTION_EVENTS,
	OPTION_TOP,
	OPTION_MODULE,
	OPTION_LINGER,
	DEFAULT_STACKS = 5,
	DEFAULT_LINGER_SECONDS = 1,
};

static const struct option options[] = {
	{ "seconds", required_argument, NULL, OPTION_SECONDS },
	{ "device", required_argument, NULL, OPTION_DEVICE },
	{ "callers", no_argument, NULL, OPTION_CALLERS },
	{ "events", no_argument, NULL, OPTION_EVENTS },
	{ "top", required_argument, NULL, OPTION_TOP },
	{ "module", required_argument, NULL, OPTION_MODULE },
	{ "linger", required_argument, NULL, OPTION_LINGER },
	{ 0 },
};

struct arguments {
	const char *tracer;
	bool has_alloc_option, has_linger;
	struct trace_request request;
};

static int take_option(const struct command *command, int option, struct arguments *arguments)
{
	struct trace_request *request = &arguments->request;

	switch (option) {
	case OPTION_WORD:
		if (arguments->tracer)
			return fail_usage(
				command,
				"unexpected '%s': a command goes after --, a device after --device",
				optarg);
		arguments->tracer = optarg;
		return 0;
	case OPTION_SECONDS:
		return option_seconds("--seconds", optarg, &request->seconds);
	case OPTION_DEVICE:
		*array_push(NULL, &request->devices) = optarg;
		return 0;
	case OPTION_CALLERS:
		request->callers = true;
		return 0;
	case OPTION_EVENTS:
		request->events = true;
		return 0;
	case OPTION_TOP:
		arguments->has_alloc_option = true;
		return option_number("--top", optarg, 0, UINT32_MAX, &request->stacks.top);
	case OPTION_MODULE:
		arguments->has_alloc_option = true;
		request->stacks.module = optarg;
		return 0;
	case OPTION_LINGER:
		arguments->has_alloc_option = arguments->has_linger = true;
		return option_seconds("--linger", optarg, &request->linger_seconds);
	default:
		return STATUS_USAGE;
	}
}

static int parse_arguments(const struct command *command, int argc, char **argv,
			   struct arguments *arguments)
{
	struct trace_request *request = &arguments->request;
	int option;

	while ((option = next_option(command, argc, argv, "-", options, &request->output)) !=
	       OPTION_END)
		if (take_option(command, option, arguments))
			return STATUS_USAGE;
	if (optind < argc)
		request->command = argv + optind;
	else if (streq(argv[argc - 1], "--"))
		return fail_usage(command, "a command must follow --");

	if (!is_one_of(arguments->tracer, "dma alloc"))
		return fail_usage(command, "say what to trace: dma or alloc");
	if (streq(arguments->tracer, "dma") && arguments->has_alloc_option)
		return fail_usage(command, "--top, --module and --linger are for trace alloc");
	if (streq(arguments->tracer, "alloc") &&
	    (request->devices.count || request->callers || request->events))
		return fail_usage(command, "--device, --callers and --events are for trace dma");
	if (arguments->has_linger && !request->command)
		return fail_usage(command, "--linger needs a command; without one, give --seconds");
	return 0;
}

int trace_wait(struct trace_request *request)
{
	int err = session_start(&request->session, request->seconds, request->command);

	if (err)
		return fail(err == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
			    "cannot run %s: %s", request->command[0], strerror(-err));
	if (!request->command && request->seconds > 0)
		notice("tracing for %g s; Ctrl-C ends it sooner", request->seconds);
	else if (!request->command)
		notice("tracing until Ctrl-C");
	session_wait(&request->session);
	return 0;
}

static int run_tracer(struct arguments *arguments)
{
#if HAVE_BPF
	return (streq(arguments->tracer, "dma") ? trace_dma : trace_alloc)(&arguments->request);
#else
	struct error error;

	bpf_check_available(&error);
	return fail(STATUS_FAILED, "cannot trace: %s", error.text);
#endif
}

static int trace(struct arguments *arguments, int *command_status)
{
	struct trace_request *request = &arguments->request;
	struct error error;
	int status = output_open(&request->output, trace_stream(request));

	if (status)
		return status;
	if (session_open(&request->session, &error))
		return fail(STATUS_FAILED, "%s", error.text);
	uname(&request->system);
	status = run_tracer(arguments) ?: output_commit(&request->output);
	*command_status = session_close(&request->session);
	return status;
}

static bool has_command(int argc, char **argv)
{
	for (int i = 1; i < argc - 1; i++)
		if (streq(argv[i], "--"))
			return true;
	return false;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct arguments arguments = { .request.stacks.top = DEFAULT_STACKS,
				       .request.linger_seconds = DEFAULT_LINGER_SECONDS };
	int command_status = 0;
	int status = parse_arguments(command, argc, argv, &arguments) ?:
			     trace(&arguments, &command_status);

	output_release(&arguments.request.output);
	free(arguments.request.devices.items);
	if (status && status < STATUS_WRAPPER_FAILED && has_command(argc, argv))
		return STATUS_WRAPPER_FAILED;
	return status ?: command_status;
}

const struct command command_trace = {
	.name = "trace",
	.summary = "Trace DMA mappings, or the kernel memory that a command leaves allocated",
	.usage = "dma|alloc [OPTION...] [-- COMMAND...]",
	.help = "      --seconds N       stop after N seconds at the latest\n"
		"      --device DEVICE   dma: only this device; may be repeated\n"
		"      --callers         dma: also group by calling function\n"
		"      --events          dma: also print one line for each call\n"
		"      --top N           alloc: list the N largest stacks (5)\n"
		"      --module NAME     alloc: list the stacks of this module only\n"
		"      --linger N        alloc: after COMMAND, wait for N steady seconds (1)\n",
	.run = run,
};
