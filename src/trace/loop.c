// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/loop.h"

#include <poll.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/macros.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

int trace_loop_start(struct trace_loop *loop, double seconds)
{
	loop->start_ns = monotonic_ns();
	loop->deadline_ns =
		seconds > 0 ? loop->start_ns + (int64_t)(seconds * NS_PER_SECOND) : INT64_MAX;
	return runner_start(&loop->runner);
}

/* Deals with one signal or batch of events. False once it is time to stop. */
static bool step(struct trace_loop *loop, int64_t until_ns)
{
	struct pollfd sources[] = { { loop->runner.signals, POLLIN },
				    { loop->drain ? loop->events : -1, POLLIN } };
	int64_t left = until_ns - monotonic_ns();
	struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };

	if (loop->runner.interrupted || left <= 0)
		return false;
	if (ppoll(sources, ARRAY_SIZE(sources), &timeout, NULL) <= 0)
		return true;
	if (loop->drain && sources[1].revents)
		loop->drain(loop->context);
	if (sources[0].revents)
		runner_take_signal(&loop->runner);
	return true;
}

void trace_loop_wait(struct trace_loop *loop)
{
	pid_t command = loop->runner.pid;

	while (loop->runner.pid == command && step(loop, loop->deadline_ns))
		;
}

bool trace_loop_linger(struct trace_loop *loop, int milliseconds)
{
	int64_t until_ns = monotonic_ns() + milliseconds * NS_PER_MS;

	while (step(loop, MIN(until_ns, loop->deadline_ns)))
		;
	return !loop->runner.interrupted && until_ns <= loop->deadline_ns;
}

double trace_loop_seconds(const struct trace_loop *loop)
{
	return (double)(monotonic_ns() - loop->start_ns) / NS_PER_SECOND;
}
