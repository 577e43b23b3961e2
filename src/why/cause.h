/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What each cause is called, which causes fit a verb and an errno, and how to tell them apart. */
#pragma once

#include "why/failure.h"

struct cause_info {
	const char *name;    /* "memlock" */
	const char *meaning; /* a clause */
	const char *check;   /* a shell command that decides it; PID stands for the process */
	const char *sign;    /* what that shows if this is the cause */
	const char *fix;     /* in general, for want of figures */
};

const struct cause_info *cause_info(enum cause cause);
const char *cause_name(enum cause cause);

/*
 * Fills in `candidates` from `verb` and `error`, either of which may be unknown. `ruled_out` has a
 * CAUSE_BIT() for each cause whose evidence would have been seen.
 */
#define CAUSE_BIT(cause) (1U << (cause))
void cause_rank(struct arena *arena, struct failure *failure, unsigned int ruled_out);
/* Puts a candidate first, adding it if need be. */
void cause_promote(struct arena *arena, struct failure *failure, enum cause cause);

/* "ENOMEM". NULL for a number that no verb is known to give. */
const char *errno_name(int error);
/* All that have a name lie below this. */
#define ERRNO_END 128
