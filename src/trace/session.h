/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How long a trace lasts: until its time is up, its command ends, or a signal arrives. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct session {
	/* Optional: `drain` is called whenever `events` is readable. */
	int events;
	void (*drain)(void *context);
	void *context;

	int signals;
	sigset_t old_mask;
	int64_t start_ns, deadline_ns;
	pid_t command; /* 0 once it has ended, or if there is none */
	int command_status;
	bool interrupted;
};

/* From now on SIGINT, SIGTERM and SIGHUP end the trace and not the program. */
int session_open(struct session *session, struct error *error);
/* `seconds` may be 0 for no limit, and `command` NULL. The error is exec's. */
int session_start(struct session *session, double seconds, char *const *command);
/* Returns when the trace should stop. */
void session_wait(struct session *session);
/* Goes on for a while after the command. False if a signal or the time limit cut that short. */
bool session_linger(struct session *session, int milliseconds);
double session_seconds(const struct session *session);
/* Waits for the command and returns its status as a shell would, or 0 if there was none. */
int session_close(struct session *session);
