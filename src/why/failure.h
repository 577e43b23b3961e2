/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A verb that failed, and what is known of the cause: from a trace, or from a log. */
#pragma once

#include <stdint.h>

#include "base/array.h"

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_MEMLOCK,
	CAUSE_MEMORY_CGROUP,
	CAUSE_RDMA_CGROUP,
	CAUSE_BAD_ADDRESS,
	CAUSE_KERNEL_MEMORY,
	CAUSE_MAP_COUNT,
	CAUSE_GID,
	CAUSE_ROUTE,
	CAUSE_DEVICE_LIMIT,
	CAUSE_FIRMWARE,
	CAUSE_GPU_MEMORY,
	CAUSE_COUNT,
};

/* Calls that failed alike are one of these. */
struct failure {
	uint64_t pid; /* 0 if unknown */
	const char *device, *verb;
	int error; /* a positive errno, or 0 if unknown */
	uint64_t count;
	enum cause cause;
	ARRAY(enum cause) candidates; /* likeliest first, if the cause is unknown */
	const char *text, *fix;
};

/* Everything in it lives in its arena. */
struct failures {
	struct arena arena;
	ARRAY(struct failure) list;
	struct strings notes; /* what could not be seen */
	uint64_t lost_events;
};
