// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/waiting.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/parse.h"
#include "base/text.h"
#include "common/command.h"

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

int awaited_open(uint64_t pid, struct awaited *process, struct error *error)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu64 "/status", pid);
	AUTO_BUFFER struct buffer status = { 0 };

	*process = (struct awaited){ pid, -1 };
	if (file_read(path, MIB, &status, NULL) == -ENOENT)
		return error_set(error, -ESRCH, "there is no process %" PRIu64, pid);
	for_each_line(line, buffer_text(&status))
		if (streq(next_word(&line), "Tgid:"))
			parse_u64(next_word(&line), &process->pid);
	process->fd = (int)syscall(SYS_pidfd_open, (pid_t)process->pid, 0);
	return process->fd < 0 ? error_errno(error, -errno, "cannot watch process %" PRIu64, pid) :
				 0;
}

int64_t waiting_deadline(double seconds)
{
	return seconds > 0 ? monotonic_ns() + (int64_t)(seconds * NS_PER_SECOND) : INT64_MAX;
}

void waiting_announce(const char *activity, double seconds)
{
	if (seconds > 0)
		notice("%s for %g s; Ctrl-C ends it sooner", activity, seconds);
	else
		notice("%s until Ctrl-C", activity);
}

bool waiting_step(const struct waiting *waiting, int64_t deadline_ns)
{
	struct pollfd sources[] = { { waiting->runner->signals, POLLIN },
				    { waiting->drain ? waiting->events : -1, POLLIN },
				    { waiting->process ? waiting->process->fd : -1, POLLIN } };
	int64_t left = deadline_ns - monotonic_ns();
	struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };

	if (waiting->runner->interrupted || left <= 0)
		return false;
	if (ppoll(sources, ARRAY_SIZE(sources), &timeout, NULL) <= 0)
		return true;
	if (waiting->drain && sources[1].revents)
		waiting->drain(waiting->context);
	if (sources[0].revents)
		runner_take_signal(waiting->runner);
	return !sources[2].revents;
}

void waiting_finish(const struct waiting *waiting, int64_t deadline_ns)
{
	pid_t command = waiting->runner->pid;

	while (waiting->runner->pid == command && waiting_step(waiting, deadline_ns))
		;
}
