// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/parse.h"
#include "base/text.h"
#include "common/command.h"

enum {
	NO_GROUP = 65534,
};

/* From a child that did not get as far as the command. */
struct start_failure {
	int error;
	int in_exec;
};

int runner_find_dashes(int argc, char *const *argv)
{
	for (int i = 1; i < argc - 1; i++)
		if (streq(argv[i], "--"))
			return i;
	return 0;
}

int runner_find_user(struct arena *arena, const char *name, struct runner_user *user)
{
	const struct passwd *account = getpwnam(name);
	uint64_t number = 0;

	if (!account && (parse_u64(name, &number) || number >= (uid_t)-1))
		return fail(STATUS_WRAPPER_FAILED, "there is no user '%s'", name);
	account = account ?: getpwuid((uid_t)number);
	*user = (struct runner_user){ (uid_t)number, NO_GROUP };
	if (account)
		*user = (struct runner_user){ account->pw_uid, account->pw_gid,
					      arena_strdup(arena, account->pw_name),
					      arena_strdup(arena, account->pw_dir) };
	if (geteuid())
		return fail(STATUS_WRAPPER_FAILED, "only root can run a command as '%s'", name);
	return 0;
}

int runner_open(struct runner *runner, char *const *argv)
{
	static const int ours[] = { SIGCHLD, SIGHUP, SIGINT, SIGTERM };
	static const int only_passed_on[] = { SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2 };
	sigset_t held;

	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		sigaddset(&held, ours[i]);
	for (size_t i = 0; argv && i < ARRAY_SIZE(only_passed_on); i++)
		sigaddset(&held, only_passed_on[i]);
	*runner = (struct runner){ argv, signalfd(-1, &held, SFD_CLOEXEC) };
	if (runner->signals < 0)
		return fail(argv ? STATUS_WRAPPER_FAILED : STATUS_FAILED,
			    "cannot watch for signals: %s", strerror(errno));
	sigprocmask(SIG_BLOCK, &held, &runner->mask);
	/* If it were ignored, the kernel would discard the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &runner->on_child);
	return 0;
}

/* Leaving uid 0 drops every capability. The limits stay as they are. */
static bool become(const struct runner_user *user)
{
	if (user->name && (setenv("HOME", user->home, true) || setenv("USER", user->name, true) ||
			   setenv("LOGNAME", user->name, true)))
		return false;
	return !(user->name ? initgroups(user->name, user->gid) : setgroups(0, NULL)) &&
	       !setgid(user->gid) && !setuid(user->uid);
}

/* posix_spawn() could not hand an ignored SIGCHLD back. */
static _Noreturn void execute(const struct runner *runner, int report_fd)
{
	struct start_failure failure = { .in_exec = !runner->user || become(runner->user) };

	failure.error = errno;
	sigaction(SIGCHLD, &runner->on_child, NULL);
	sigprocmask(SIG_SETMASK, &runner->mask, NULL);
	if (failure.in_exec) {
		execvp(runner->argv[0], runner->argv);
		failure.error = errno;
	}
	write_all(report_fd, &failure, sizeof(failure));
	_exit(STATUS_CANNOT_RUN);
}

int runner_start(struct runner *runner)
{
	AUTO_CLOSE int exec_errors = -1;
	struct start_failure failure;
	int ends[2], error;
	pid_t pid;

	if (!runner->argv)
		return 0;
	if (pipe2(ends, O_CLOEXEC))
		return fail(STATUS_WRAPPER_FAILED, "cannot make a pipe: %s", strerror(errno));
	exec_errors = ends[0];
	pid = fork();
	if (!pid)
		execute(runner, ends[1]);
	error = errno;
	close(ends[1]);
	if (pid < 0)
		return fail(STATUS_WRAPPER_FAILED, "cannot start a process: %s", strerror(error));
	runner->pid = pid;
	if (read(exec_errors, &failure, sizeof(failure)) != sizeof(failure))
		return 0;
	if (!failure.in_exec)
		return fail(STATUS_WRAPPER_FAILED, "cannot change user: %s",
			    strerror(failure.error));
	return fail(failure.error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
		    "cannot run '%s': %s", runner->argv[0], strerror(failure.error));
}

static bool interrupts(int signal)
{
	struct sigaction hangup;

	if (signal == SIGHUP) /* unless under nohup */
		return !sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN;
	return signal == SIGINT || signal == SIGTERM;
}

/* The terminal signals the whole process group, except that only a leader gets its hangup. */
static bool is_for_command(const struct runner *runner, const struct signalfd_siginfo *info)
{
	if (runner->ends_command && interrupts((int)info->ssi_signo))
		return info->ssi_code != SI_KERNEL || info->ssi_signo != SIGINT;
	if (info->ssi_code == SI_KERNEL)
		return info->ssi_signo == SIGALRM ||
		       (info->ssi_signo == SIGHUP && getsid(0) == getpid());
	return (pid_t)info->ssi_pid != runner->pid;
}

void runner_take_signal(struct runner *runner)
{
	struct signalfd_siginfo info;
	int status;

	if (read(runner->signals, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo != SIGCHLD) {
		runner->interrupted |= interrupts((int)info.ssi_signo);
		if (runner->pid && is_for_command(runner, &info))
			kill(runner->pid, (int)info.ssi_signo);
	} else if (runner->pid && waitpid(runner->pid, &status, WNOHANG) > 0) {
		runner->pid = 0;
		runner->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		runner->status = runner->signal ? 128 + runner->signal : WEXITSTATUS(status);
	}
}

void runner_close(struct runner *runner)
{
	while (runner->pid)
		runner_take_signal(runner);
	close(runner->signals);
}
