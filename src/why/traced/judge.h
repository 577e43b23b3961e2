/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From what the tracer saw of one failed call to its cause. It needs no BPF. */
#pragma once

#include "bpf/verbs/tracer.h"
#include "host/host.h"
#include "why/failure.h"

struct failed_call {
	const struct verb_failure *seen;
	struct verb_user user;
	unsigned int blind; /* sights */
	struct host *host;
	uint64_t page_size;
	uint64_t first_max_map_count; /* when the watch began */
	struct arena *arena;	      /* only explaining takes from it */
};

/* One way to fail. */
struct rule {
	enum cause cause;
	bool (*fits)(const struct failed_call *call);
	/* Sets the text, which goes on after "reg_mr of 6.0 MiB: ", and the fix. */
	void (*explain)(const struct failed_call *call, struct failure *failure);
	/* Optional. Calls for which it differs need explanations of their own. */
	uint64_t (*variant)(const struct failed_call *call);
};

/* The first that fits, or NULL if the call is no failure of RDMA's. */
const struct rule *rule_find(const struct failed_call *call);
struct failure rule_apply(const struct rule *rule, const struct failed_call *call);
/* Of a call that succeeded: a note that it took privilege. NULL if it did not. */
const char *judge_privilege(const struct failed_call *call);
