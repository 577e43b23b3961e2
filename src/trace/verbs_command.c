// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/words.h"
#include "bpf/verbs/names.h"
#include "bpf/verbs/tracer.h"

/* By its folder, or as /proc/PID/cgroup has it. Negative if there is none. */
static int open_cgroup(const char *path)
{
	for (const char *const *root = WORDS("", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/");
	     *root; root++) {
		AUTO_FREE char *folder = xasprintf("%s%s", *root, path);
		int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		struct statfs system;

		if (*path && fd >= 0 && !fstatfs(fd, &system) &&
		    system.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close_pointer(&fd);
	}
	return -1;
}

static void print_event(const struct verb_call *call, struct verb_user user, void *context)
{
	struct trace_args *args = context;
	struct verb_name name = verb_name(call->verb);
	struct verb_event_line event = {
		.site = { call->pid, user.command, user.device, name.text },
		.error = (int)call->error,
		.is_routine = call->is_routine,
		.bytes = call->bytes,
		.duration_ns = call->duration_ns,
		.time_ns = (int64_t)call->end_ns - args->loop.start_ns,
	};

	if (args->output.format == FORMAT_JSON)
		json_print_line(trace_stream(args), verb_event_json(&event));
	else
		verb_event_print(trace_stream(args), &event);
	if (fflush(trace_stream(args)) && errno == EPIPE)
		args->loop.runner.interrupted = true;
}

static void read_verbs(struct verbs_tracer *tracer, struct verbs_trace *trace)
{
	struct verb_cell cell;
	struct verb_sums sums;

	for (bool started = false; verbs_tracer_next_cell(tracer, &started, &cell, &sums);) {
		struct verb_user user = verbs_tracer_user(tracer, cell.pid, cell.device);
		struct verb_name name = verb_name(cell.verb);
		struct verb_site site = { cell.pid, user.command, user.device, name.text };

		verbs_trace_add(trace,
				(struct verb_slice){ site, cell.bucket, sums.calls, sums.errors,
						     sums.bytes, sums.total_ns, sums.max_ns });
	}
}

static void read_firmware(struct verbs_tracer *tracer, struct verbs_trace *trace)
{
	struct firmware_sums sums;
	struct firmware_key key;

	for (bool started = false; verbs_tracer_next_command(tracer, &started, &key, &sums);)
		*array_push(&trace->arena, &trace->firmware) = (struct firmware_row){
			arena_strdup(&trace->arena, key.function),
			arena_strdup(&trace->arena, firmware_command_name(key.opcode).text),
			sums.calls,
			sums.errors,
			sums.wait_ns,
			sums.service_ns,
			sums.max_ns,
			sums.untimed,
		};
}

static void finish(struct verbs_tracer *tracer, struct verbs_trace *trace)
{
	struct verbs_outcome outcome = verbs_tracer_finish(tracer, &trace->arena);

	trace->lost_events = outcome.lost_events;
	trace->unfinished = outcome.unfinished;
	trace->notes = outcome.notes;
	trace->has_queue = !(verbs_tracer_blind(tracer) & SIGHT_QUEUE);
	read_verbs(tracer, trace);
	read_firmware(tracer, trace);
	verbs_trace_finish(trace);
}

static void print_result(const struct trace_args *args, const struct verbs_trace *trace)
{
	if (args->output.format == FORMAT_JSON) {
		trace_print_json(args, verbs_trace_json(trace));
		return;
	}
	if (trace_follows_events(args))
		fputc('\n', args->output.stream);
	verbs_trace_print(args->output.stream, trace, args->view);
}

static const char *describe_scope(const struct trace_args *args, struct arena *arena)
{
	if (args->loop.process)
		return arena_printf(arena, "process %" PRIu64 " and its children",
				    args->loop.process->pid);
	if (args->cgroup)
		return arena_printf(arena, "the cgroup %s", args->cgroup);
	return args->command ? arena_printf(arena, "%s and its children", *args->command) :
			       "the host";
}

static int profile(struct trace_args *args, int cgroup)
{
	AUTO_VERBS_TRACE struct verbs_trace trace = { .kernel = args->system.release };
	struct verbs_options options = { .cgroup = cgroup,
					 .profiles = true,
					 .on_call = args->events ? print_event : NULL,
					 .context = args };
	AUTO_VERBS_TRACER struct verbs_tracer *tracer = NULL;
	struct error error;
	int status;

	if (args->loop.process)
		options.pid = args->loop.process->pid;
	else if (args->command && !args->cgroup)
		options.pid = (uint64_t)getpid();
	if (verbs_tracer_attach(&options, &tracer, &error))
		return fail(STATUS_FAILED, "cannot trace: %s", error.text);
	args->loop.events = verbs_tracer_events(tracer);
	args->loop.drain = verbs_tracer_drain;
	args->loop.context = tracer;
	status = trace_wait(args);
	if (status)
		return status;
	trace.seconds = trace_loop_seconds(&args->loop);
	trace.scope = describe_scope(args, &trace.arena);
	finish(tracer, &trace);
	print_result(args, &trace);
	return 0;
}

int trace_verbs(struct trace_args *args)
{
	AUTO_CLOSE int cgroup = args->cgroup ? open_cgroup(args->cgroup) : -1;
	struct awaited process = { .fd = -1 };
	sigset_t broken_pipe, before;
	struct error error;
	int status;

	if (args->cgroup && cgroup < 0)
		return fail(STATUS_USAGE, "'%s' is no cgroup of version 2", args->cgroup);
	if (args->pid && awaited_open(args->pid, &process, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	args->loop.process = args->pid ? &process : NULL;
	/* `| head` may end us, but only once the kprobes are removed. */
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_BLOCK, &broken_pipe, &before);
	status = profile(args, cgroup);
	sigprocmask(SIG_SETMASK, &before, NULL);
	args->loop.process = NULL;
	close_pointer(&process.fd);
	return status;
}
