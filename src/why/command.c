// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "common/source.h"
#include "machine/collect/collect.h"
#include "why/log.h"
#include "why/print.h"
#include "why/traced/traced.h"

struct args {
	struct output output;
	struct source source;
	char *const *command;
	const char *log, *user;
	uint64_t pid, seconds;
	bool watches_pid, verbose;
};

static int parse_args(const struct command *command, int argc, char **argv, struct args *args)
{
	const struct option_row options[] = {
		{ "pid", 'p', "PID", "show this process's headroom, or watch it with --seconds",
		  .number = &args->pid, 1, INT32_MAX },
		{ "seconds", 0, "N", "watch for N seconds at the most; 0 is until the end",
		  .set = &args->watches_pid, .number = &args->seconds, 0, INT32_MAX },
		{ "user", 'u', "USER", "run COMMAND as USER, since root does not meet memlock",
		  .text = &args->user },
		{ "log", 0, "FILE", "explain the failures in a job's log or in dmesg",
		  .text = &args->log },
		{ "verbose", 'v', NULL, "list every process and every limit",
		  .set = &args->verbose },
		SOURCE_OPTIONS(&args->source),
		{ 0 },
	};
	bool is_capture, dashes;

	if (options_parse(command, options, &args->output, argc, argv))
		return STATUS_USAGE;
	is_capture = args->source.from || args->source.example;
	dashes = streq(argv[optind - 1], "--");
	if (optind < argc && !dashes)
		return fail_usage(
			command,
			"unexpected '%s': a command goes after --, a pid after --pid, a file after --log",
			argv[optind]);
	if (optind == argc && dashes)
		return fail_usage(command, "a command must follow --");
	args->command = dashes ? argv + optind : NULL;
	if (!!args->command + !!args->pid + !!args->log > 1)
		return fail_usage(command, "give only one of --pid, --log and a command");
	if (args->user && !args->command)
		return fail_usage(command, "--user needs a command");
	if (args->watches_pid && !args->pid && !args->command)
		return fail_usage(command, "--seconds needs --pid or a command");
	if (is_capture && (args->command || args->watches_pid || args->log))
		return fail_usage(
			command,
			"a capture has only limits: it goes with no command, --seconds or --log");
	return 0;
}

static int load(struct source *source)
{
	/* No figure of memory is needed, so no table is walked. */
	if (!source->from && !source->example)
		source->host = source->host ?: host_open_live(NULL);
	return source_load(source);
}

/* NULL if there is none. */
static const struct process *find_process(const struct source *source, uint64_t pid)
{
	const struct process *process = collect_lone_process(source->host, source->machine, pid);

	return process->name || process->memlock_limit.known ? process : NULL;
}

static void add_note(struct why *why, const char *text)
{
	*array_push(&why->failures.arena, &why->failures.notes) = text;
}

static int show_process(struct args *args, struct why *why)
{
	struct source *source = &args->source;
	int status = load(source);
	const struct process *process = status ? NULL : find_process(source, args->pid);

	if (status)
		return status;
	if (!process)
		return fail(STATUS_USAGE,
			    source->machine->system.live ?
				    "there is no process %" PRIu64 :
				    "the capture does not hold process %" PRIu64,
			    args->pid);
	headroom_add_process(&why->headroom, source->host, source->machine, process);
	headroom_add_host(&why->headroom, source->machine);
	return 0;
}

static int show_host(struct args *args, struct why *why)
{
	struct source *source = &args->source;
	int status = load(source);
	const struct process *shell = NULL;
	struct machine *machine = source->machine;

	if (status)
		return status;
	array_for_each_pointer(allowance, &machine->allowances)
		headroom_add_process(&why->headroom, source->host, machine, allowance->process);
	if (!machine->allowances.count && machine->system.live)
		shell = find_process(source, (uint64_t)getpid());
	if (shell) {
		struct process *job = arena_new(&machine->arena, struct process);

		*job = (struct process){ shell->pid, shell->name,
					 .pinned_bytes = shell->pinned_bytes,
					 .ignores_memlock = shell->ignores_memlock };
		headroom_add_heir(&why->headroom, source->host, machine, shell, job);
		add_note(
			why,
			"No process is seen to use RDMA. These are the limits of a job that starts here.");
	} else if (!machine->allowances.count) {
		add_note(why, "No process is seen to use RDMA.");
	}
	headroom_add_host(&why->headroom, machine);
	return 0;
}

static int run_untraced(struct args *args, struct runner *runner, struct why *why)
{
	struct source *source = &args->source;
	int status = runner_start(runner);
	uint64_t pid = (uint64_t)runner->pid;
	const struct process *self;

	while (runner->pid)
		runner_take_signal(runner);
	status = status ?: load(source);
	if (status)
		return status;
	self = find_process(source, (uint64_t)getpid());
	if (self) {
		struct process *heir = arena_new(&source->machine->arena, struct process);

		*heir = (struct process){ pid, last_component(args->command[0]),
					  .ignores_memlock = runner->user && runner->user->uid ?
								     TRUTH_NO :
								     self->ignores_memlock };
		headroom_add_heir(&why->headroom, source->host, source->machine, self, heir);
		add_note(
			why,
			"These are the limits that the command started with. What it used is unknown.");
	}
	headroom_add_host(&why->headroom, source->machine);
	return 0;
}

static int watch(struct args *args, struct runner *runner, struct why *why)
{
	struct watched watched = { runner, args->pid, args->seconds };
	struct error error;
	int status = trace_failures(&watched, &why->failures, &error);

	if (status >= 0) {
		why->method = WHY_TRACE;
		return status;
	}
	if (args->command)
		notice("cannot trace, so the command runs unwatched: %s", error.text);
	add_note(why, arena_printf(&why->failures.arena, "No verb was watched: %s.", error.text));
	return args->command ? run_untraced(args, runner, why) : show_process(args, why);
}

/* The status of the command goes to `command_status`. */
static int watch_with_runner(struct args *args, struct why *why, int *command_status)
{
	struct runner_user user;
	struct runner runner;
	int status = args->user ? runner_find_user(&why->failures.arena, args->user, &user) : 0;

	if (args->pid && kill((pid_t)args->pid, 0) && errno == ESRCH)
		return fail(STATUS_USAGE, "there is no process %" PRIu64, args->pid);
	status = status ?: runner_open(&runner, args->command);
	if (status)
		return status;
	runner.user = args->user ? &user : NULL;
	status = watch(args, &runner, why);
	runner_close(&runner);
	*command_status = runner.status;
	return status;
}

static int read_log(const char *path, struct why *why)
{
	struct error error;

	why->method = WHY_LOG;
	if (log_read(path, &why->failures, &error))
		return fail(STATUS_USAGE, "%s: %s", input_name(path), error.text);
	return 0;
}

static int explain(struct args *args, int *command_status)
{
	struct why why = { 0 };
	int status = output_open(&args->output, args->command ? stderr : stdout);

	if (status)
		return status;
	if (args->log)
		status = read_log(args->log, &why);
	else if (args->command || args->watches_pid)
		status = watch_with_runner(args, &why, command_status);
	else
		status = args->pid ? show_process(args, &why) : show_host(args, &why);
	if (!status && args->output.format == FORMAT_JSON)
		json_print(args->output.stream, why_json(&why));
	else if (!status)
		why_print(args->output.stream, &why, args->verbose);
	arena_release(&why.failures.arena);
	return status ?: output_commit(&args->output);
}

static int run(const struct command *command, int argc, char **argv)
{
	bool has_command = runner_find_dashes(argc, argv);
	struct args args = { 0 };
	int command_status = 0;
	int status = parse_args(command, argc, argv, &args) ?: explain(&args, &command_status);

	output_release(&args.output);
	source_release(&args.source);
	if (status && status < STATUS_WRAPPER_FAILED && has_command)
		return STATUS_WRAPPER_FAILED;
	return status ?: command_status;
}

const struct command command_why = {
	.name = "why",
	.summary = "Name the cause of each failed verb, or show the headroom that is left",
	.usage = "[OPTION...] [--pid PID | --log FILE | -- COMMAND [ARGUMENT...]]",
	.stops_at_operand = true,
	.run = run,
};
