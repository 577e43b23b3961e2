/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/json.h"
#include "why/headroom.h"

enum why_method {
	WHY_LIMITS, /* no verb was watched */
	WHY_TRACE,
	WHY_LOG,
};

struct why {
	enum why_method method;
	struct failures failures;
	struct headroom headroom;
};

void why_print(FILE *out, const struct why *why, bool verbose);
struct json_object *why_json(const struct why *why);
/* The command that decides a candidate, with the pid filled in if it is of this host. */
char *why_check(const struct why *why, const struct failure *failure, enum cause cause);
