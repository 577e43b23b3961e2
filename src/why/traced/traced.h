/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Watches a running program's verbs, and names the cause of each that fails. */
#pragma once

#include "base/error.h"
#include "common/runner.h"
#include "why/failure.h"

struct watched {
	struct runner *runner; /* open; its command, if it has one, is started here */
	uint64_t pid;	       /* without a command */
	uint64_t seconds;      /* 0 is until the end, or an interrupt */
};

/*
 * Returns 0 once it has watched, or the positive exit status of a command that could not be
 * started. A negative errno means that this host cannot trace, and that nothing was started.
 */
int trace_failures(const struct watched *watched, struct failures *failures, struct error *error);
