/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How long a trace lasts: until its time is up, its command ends, or a signal arrives. */
#pragma once

#include <stdint.h>

#include "common/waiting.h"

struct trace_loop {
	/* Optional: `drain` is called whenever `events` is readable. */
	int events;
	void (*drain)(void *context);
	void *context;
	const struct awaited *process; /* optional: the trace ends with it */

	struct runner runner;
	int64_t start_ns, deadline_ns;
};

/* Starts the clock and the open runner's command. `seconds` is 0 for no limit. An exit status. */
int trace_loop_start(struct trace_loop *loop, double seconds);
/* Returns when the trace should stop. */
void trace_loop_wait(struct trace_loop *loop);
/* Goes on for a while after the command. False if a signal or the time limit cut that short. */
bool trace_loop_linger(struct trace_loop *loop, int milliseconds);
double trace_loop_seconds(const struct trace_loop *loop);
