// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/loop.h"

#include <sys/param.h>

#include "base/clock.h"

#define NS_PER_MS INT64_C(1000000)

int trace_loop_start(struct trace_loop *loop, double seconds)
{
	loop->start_ns = monotonic_ns();
	loop->deadline_ns = waiting_deadline(seconds);
	return runner_start(&loop->runner);
}

static struct waiting waiting_of(struct trace_loop *loop)
{
	return (struct waiting){ &loop->runner, loop->events, loop->drain, loop->context,
				 loop->process };
}

void trace_loop_wait(struct trace_loop *loop)
{
	struct waiting waiting = waiting_of(loop);

	waiting_finish(&waiting, loop->deadline_ns);
}

bool trace_loop_linger(struct trace_loop *loop, int milliseconds)
{
	int64_t until_ns = monotonic_ns() + milliseconds * NS_PER_MS;
	struct waiting waiting = waiting_of(loop);

	while (waiting_step(&waiting, MIN(until_ns, loop->deadline_ns)))
		;
	return !loop->runner.interrupted && until_ns <= loop->deadline_ns;
}

double trace_loop_seconds(const struct trace_loop *loop)
{
	return (double)(monotonic_ns() - loop->start_ns) / NS_PER_SECOND;
}
