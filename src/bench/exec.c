// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hands the arguments to the executable that links libibverbs or MPI. rdmacost stays as its parent
 * only to say how it died: an MPI rank has nobody else to do that, nor has a missing library.
 */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "bench/command.h"
#include "bench/pool.h"
#include "common/table.h"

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

static int wait_passing_signals(pid_t child)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESTART }, hangup;
	int wait_status = 0;

	child_to_stop = child;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	waitpid(child, &wait_status, 0);
	child_to_stop = 0;
	return wait_status;
}

static _Noreturn void exec_child(char *path, char **argv, pid_t parent)
{
	/* The terminal's signals reach the whole group; only the parent acts on them. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	argv[0] = path;
	if (!prctl(PR_SET_PDEATHSIG, SIGTERM) && getppid() == parent)
		execv(path, argv);
	_exit(fail(STATUS_FAILED, "cannot run %s: %s", path, strerror(errno)));
}

int bench_exec(bool mpi, char **argv)
{
	const char *name = mpi ? "rdmacost-bench-mpi" : "rdmacost-bench";
	AUTO_FREE char *path = helper_path("src/bench/programs", name), *how = NULL;
	pid_t parent = getpid(), child;
	int wait_status;

	if (!path)
		return fail(STATUS_FAILED, "%s is not installed; building it needs libibverbs%s",
			    name, mpi ? " and MPI" : "");
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child < 0)
		return fail(STATUS_FAILED, "cannot start %s: %s%s", name, strerror(errno),
			    errno == EAGAIN ? " (see ulimit -u)" : "");
	if (!child)
		exec_child(path, argv, parent);
	wait_status = wait_passing_signals(child);
	if (!stopped_by && WIFEXITED(wait_status) && WEXITSTATUS(wait_status) <= STATUS_REFUSED)
		return WEXITSTATUS(wait_status);

	/* The child's meter may still be on the line. */
	meter_clear(&(struct meter){ .drawn = terminal_can_redraw(stderr) });
	if (stopped_by)
		notice("interrupted; the workers have ended and their objects are gone");
	else if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGPIPE)
		stopped_by = SIGPIPE; /* as in `rdmacost bench mr | head` */
	if (stopped_by) {
		signal(stopped_by, SIG_DFL);
		raise(stopped_by);
	}
	how = bench_pool_describe_death(wait_status);
	return fail(STATUS_FAILED, "%s (pid %d) %s", name, child, how);
}
