/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a tracer waits for: signals, its events, and the end of whom it watches. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "common/runner.h"

struct waiting {
	struct runner *runner;
	/* Optional: `drain` is called whenever `events` is readable. */
	int events;
	void (*drain)(void *context);
	void *context;
	const struct awaited *process; /* optional */
};

/* A process that is not our child. */
struct awaited {
	uint64_t pid;
	int fd; /* readable once it has ended */
};

/* `pid` may be any of its threads. Close `fd` afterwards; it is negative after a failure. */
int awaited_open(uint64_t pid, struct awaited *process, struct error *error);

/* The deadline for a time limit from now. 0 is no limit. */
int64_t waiting_deadline(double seconds);
/* Says on standard error how the wait can end. `activity` is such as "tracing". */
void waiting_announce(const char *activity, double seconds);
/* Deals with one signal or batch of events. False once it is time to stop. */
bool waiting_step(const struct waiting *waiting, int64_t deadline_ns);
/* Steps until then, or until the runner's command has ended. */
void waiting_finish(const struct waiting *waiting, int64_t deadline_ns);
