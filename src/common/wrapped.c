// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/wrapped.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "common/command.h"

/* What the command would have inherited. */
struct signal_state {
	sigset_t mask;
	struct sigaction on_child;
};

static void hold_signals(sigset_t *held, struct signal_state *before)
{
	static const int signals[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGALRM, SIGUSR1, SIGUSR2 };

	sigemptyset(held);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(held, signals[i]);
	sigprocmask(SIG_BLOCK, held, &before->mask);
	/* If it were ignored, the kernel would discard the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &before->on_child);
}

static _Noreturn void become(char *const *argv, const struct signal_state *before, int report_fd)
{
	int error;

	sigaction(SIGCHLD, &before->on_child, NULL);
	sigprocmask(SIG_SETMASK, &before->mask, NULL);
	execvp(argv[0], argv);
	error = errno;
	write_all(report_fd, &error, sizeof(error));
	_exit(STATUS_CANNOT_RUN);
}

/* The terminal signals the whole process group, except that only a leader hears of a hangup. */
static bool meant_for_command(const siginfo_t *info, pid_t command)
{
	if (info->si_code == SI_KERNEL)
		return info->si_signo == SIGALRM ||
		       (info->si_signo == SIGHUP && getsid(0) == getpid());
	return info->si_signo != SIGCHLD && info->si_pid != command;
}

static struct ending wait_for(pid_t command, const sigset_t *held)
{
	siginfo_t info;
	int status = 0;

	while (!waitpid(command, &status, WNOHANG))
		if (sigwaitinfo(held, &info) > 0 && meant_for_command(&info, command))
			kill(command, info.si_signo);
	if (WIFSIGNALED(status))
		return (struct ending){ 128 + WTERMSIG(status), WTERMSIG(status) };
	return (struct ending){ WEXITSTATUS(status), 0 };
}

int run_wrapped(char *const *argv, struct ending *ending)
{
	AUTO_CLOSE int exec_errors = -1;
	struct signal_state before;
	int ends[2], error;
	sigset_t held;
	pid_t command;

	if (pipe2(ends, O_CLOEXEC))
		return fail(STATUS_WRAPPER_FAILED, "cannot make a pipe: %s", strerror(errno));
	exec_errors = ends[0];
	hold_signals(&held, &before);
	command = fork();
	if (!command)
		become(argv, &before, ends[1]);
	error = errno;
	close(ends[1]);
	if (command < 0)
		return fail(STATUS_WRAPPER_FAILED, "cannot start a process: %s", strerror(error));
	*ending = wait_for(command, &held);
	if (read(exec_errors, &error, sizeof(error)) != sizeof(error))
		return 0;
	return fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run '%s': %s",
		    argv[0], strerror(error));
}
