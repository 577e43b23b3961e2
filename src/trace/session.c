// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/session.h"

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

int session_open(struct session *session, struct error *error)
{
	struct sigaction hangup;
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* nohup */
		sigaddset(&caught, SIGHUP);
	/* If it were ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);

	session->signals = signalfd(-1, &caught, SFD_CLOEXEC);
	if (session->signals < 0)
		return error_errno(error, -errno, "cannot watch for signals");
	sigprocmask(SIG_BLOCK, &caught, &session->old_mask);
	return 0;
}

int session_start(struct session *session, double seconds, char *const *command)
{
	posix_spawnattr_t attributes;
	pid_t pid;
	int err;

	session->start_ns = monotonic_ns();
	session->deadline_ns =
		seconds > 0 ? session->start_ns + (int64_t)(seconds * NS_PER_SECOND) : INT64_MAX;
	if (!command)
		return 0;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &session->old_mask);
	err = posix_spawnp(&pid, command[0], NULL, &attributes, command, environ);
	posix_spawnattr_destroy(&attributes);
	if (!err)
		session->command = pid;
	return -err;
}

static void take_signal(struct session *session)
{
	struct signalfd_siginfo signal;
	int status;

	if (read(session->signals, &signal, sizeof(signal)) != sizeof(signal))
		return;
	if (signal.ssi_signo != SIGCHLD) {
		session->interrupted = true;
		/* The terminal sends Ctrl-C to the command itself. */
		if (session->command &&
		    !(signal.ssi_signo == SIGINT && signal.ssi_code == SI_KERNEL))
			kill(session->command, (int)signal.ssi_signo);
	} else if (session->command && waitpid(session->command, &status, WNOHANG) > 0) {
		session->command = 0;
		session->command_status =
			WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	}
}

/* Deals with one signal or batch of events. False once it is time to stop. */
static bool step(struct session *session, int64_t until_ns)
{
	struct pollfd sources[] = { { session->signals, POLLIN },
				    { session->drain ? session->events : -1, POLLIN } };
	int64_t left = until_ns - monotonic_ns();
	struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };

	if (session->interrupted || left <= 0)
		return false;
	if (ppoll(sources, ARRAY_SIZE(sources), &timeout, NULL) <= 0)
		return true;
	if (session->drain && sources[1].revents)
		session->drain(session->context);
	if (sources[0].revents)
		take_signal(session);
	return true;
}

void session_wait(struct session *session)
{
	pid_t command = session->command;

	while (session->command == command && step(session, session->deadline_ns))
		;
}

bool session_linger(struct session *session, int milliseconds)
{
	int64_t until_ns = monotonic_ns() + milliseconds * NS_PER_MS;

	while (step(session, MIN(until_ns, session->deadline_ns)))
		;
	return !session->interrupted && until_ns <= session->deadline_ns;
}

double session_seconds(const struct session *session)
{
	return (double)(monotonic_ns() - session->start_ns) / NS_PER_SECOND;
}

int session_close(struct session *session)
{
	while (session->command)
		take_signal(session);
	/* The signals stay blocked, so that a second Ctrl-C cannot change the exit status. */
	close(session->signals);
	return session->command_status;
}
