/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Judges the calls that the tracer reports, and counts those that failed alike as one. */
#pragma once

#include "base/map.h"
#include "why/traced/judge.h"

enum {
	TALLY_MOST_FAILURES = 4096,
};

struct tally {
	struct failures *failures;
	struct map places; /* of the failures in their list, by what makes them alike */
	uint64_t unlisted, unbound;
	bool privilege_is_told;
};

void tally_add(struct tally *tally, const struct failed_call *call);
void tally_finish(struct tally *tally, uint64_t lost_events);
void tally_release(struct tally *tally);
