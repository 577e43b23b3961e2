// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Starts the executable that links libibverbs, and listens to it. See bench/wire.h. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/text.h"
#include "bench/command.h"
#include "bench/pool.h"
#include "bench/wire.h"
#include "config.h"

enum {
	TICK_MS = 1000,
};

struct child {
	struct bench_args *args;
	const char *name;
	pid_t pid;
	int channel;
	struct bench_site site;
	struct bench_meter meter;
	struct progress progress;
	bool ready, called_off;
	int status; /* not 0 once a failure has been told */
};

static volatile sig_atomic_t child_to_stop, stopped_by;

/* The child takes its workers down with it, and we end only when it has. */
static void on_stop(int signal)
{
	int saved_errno = errno;

	stopped_by = signal;
	if (child_to_stop)
		kill(child_to_stop, SIGTERM);
	errno = saved_errno;
}

static void catch_stop_signals(pid_t child)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESTART }, hangup;

	child_to_stop = child;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

/* Under MPI, ranks that were given the same options on one machine are one host. */
static char *describe_options(const struct bench_args *args)
{
	struct buffer text = { 0 };

	wire_put_plan(&text, &args->result.plan);
	array_for_each_pointer(device, &args->devices)
		buffer_join(&text, " ", "%s", device);
	return buffer_take(&text);
}

static _Noreturn void become(const char *path, int channel, const char *options, pid_t parent)
{
	AUTO_FREE char *number = xasprintf("%d", channel);

	/* The terminal's signals reach the whole group; only we act on them. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	/* Providers print warnings to standard output, which is the result's. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (!prctl(PR_SET_PDEATHSIG, SIGTERM) && getppid() == parent && !fcntl(channel, F_SETFD, 0))
		execl(path, path, number, options, NULL);
	_exit(fail(STATUS_NOT_FOUND, "cannot run %s: %s", path, strerror(errno)));
}

static int start(struct child *child)
{
	AUTO_FREE char *path = helper_path("src/bench/programs", child->name);
	AUTO_FREE char *options = describe_options(child->args);
	pid_t parent = getpid();
	int ends[2];

	if (!path)
		return fail(STATUS_FAILED, "%s is not installed; building it needs libibverbs%s",
			    child->name, child->args->mpi ? " and MPI" : "");
	signal(SIGCHLD, SIG_DFL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (child->pid = fork()) < 0)
		return fail(STATUS_FAILED, "cannot start %s: %s%s", child->name, strerror(errno),
			    errno == EAGAIN ? " (see ulimit -u)" : "");
	if (!child->pid)
		become(path, ends[1], options, parent);
	close(ends[1]);
	child->channel = ends[0];
	return 0;
}

static void send_orders(const struct child *child, const struct bench_result *orders)
{
	AUTO_BUFFER struct buffer text = { 0 };
	sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN);

	wire_put_orders(&text, orders);
	/* If the child has died, its wait status says more than this error would. */
	write_all(child->channel, text.data, text.size);
	signal(SIGPIPE, on_pipe);
}

static int answer(struct child *child, const struct record *ready)
{
	AUTO_BENCH_RESULT struct bench_result orders = { 0 };
	bool leads = record_flag(ready, "leads");
	int status = 0;

	child->ready = true;
	record_get_number(ready, "host", &child->site.host);
	record_get_number(ready, "workers", &child->site.workers);
	array_sort(&child->site.devices, compare_names);
	if (!streq(record_get(ready, "version"), RDMACOST_VERSION))
		status = fail(STATUS_FAILED, "%s is from another version of rdmacost", child->name);
	else if (leads)
		status = bench_draw_up_orders(child->args, &child->site, &orders);
	catch_stop_signals(child->pid);
	if (!status && record_flag(ready, "reports"))
		status = output_open(&child->args->output, stdout);
	if (!status && leads)
		send_orders(child, &orders);
	shutdown(child->channel, SHUT_WR);
	return status;
}

static int hear(struct child *child, const struct record *record)
{
	struct bench_result *result = &child->args->result;
	struct bench_site *site = &child->site;

	if (record_is(record, "found")) {
		*array_push(&result->arena, &site->devices) =
			arena_strdup(&result->arena, record_get(record, "name") ?: "");
	} else if (record_is(record, "peer")) {
		record_get_number(record, "pid", array_push(&result->arena, &site->peers));
	} else if (record_is(record, "ready")) {
		return answer(child, record);
	} else if (record_is(record, "progress")) {
		child->progress = wire_get_progress(record);
	} else if (record_is(record, "called-off")) {
		child->called_off = true;
	} else if (record_is(record, "error")) {
		meter_clear(&child->meter.line);
		return fail(STATUS_FAILED, "%s", record_get(record, "text") ?: "failed");
	} else if (wire_get_result(record, result)) {
		return fail(STATUS_FAILED, "%s sent a result that makes no sense", child->name);
	}
	return 0;
}

/* Leaves a last line that is not yet whole in the buffer. */
static void hear_lines(struct child *child, struct buffer *heard)
{
	char *cursor = heard->data, *end = memrchr(heard->data, '\n', heard->size);
	struct record record;
	size_t rest;

	if (!end)
		return;
	*end++ = '\0';
	while (!child->status && !stopped_by && record_next(&cursor, &record))
		child->status = hear(child, &record);
	rest = heard->size - (end - heard->data);
	memmove(heard->data, end, rest);
	buffer_truncate(heard, rest);
}

/* The workers hold the socket too, so it ends only when all of them have. */
static void listen_to_end(struct child *child)
{
	AUTO_BUFFER struct buffer heard = { 0 };
	char chunk[16 * KIB];

	for (;;) {
		if (poll(&(struct pollfd){ child->channel, POLLIN }, 1, TICK_MS) > 0) {
			ssize_t size = read(child->channel, chunk, sizeof(chunk));

			if (size <= 0)
				break;
			buffer_append(&heard, chunk, size);
			hear_lines(child, &heard);
		}
		if (child->args->output.stream && !child->status)
			bench_meter_show(&child->meter, &child->progress);
	}
	meter_clear(&child->meter.line);
}

static int conclude(struct child *child, int wait_status)
{
	struct bench_args *args = child->args;
	AUTO_FREE char *how = pool_describe_death(wait_status);

	if (child->status)
		return child->status;
	if (wait_status || !child->ready)
		return fail(STATUS_FAILED, "%s (pid %d) %s", child->name, child->pid, how);
	if (child->called_off) {
		output_release(&args->output);
		args->output.stream = NULL;
	}
	if (args->output.stream && wire_finish_result(&args->result))
		return fail(STATUS_FAILED, "%s ended before it had sent all results", child->name);
	return 0;
}

int bench_run_on_devices(struct bench_args *args)
{
	struct child child = {
		.args = args,
		.name = args->mpi ? "rdmacost-bench-mpi" : "rdmacost-bench",
		.meter = { &args->result.plan, meter_start() },
	};
	int wait_status = 0;

	if (start(&child))
		return STATUS_FAILED;
	listen_to_end(&child);
	child_to_stop = 0;
	close(child.channel);
	waitpid(child.pid, &wait_status, 0);
	if (!stopped_by)
		return conclude(&child, wait_status);

	notice("interrupted; the workers have ended and their objects are gone");
	output_release(&args->output);
	signal(stopped_by, SIG_DFL);
	raise(stopped_by);
	return STATUS_FAILED;
}
