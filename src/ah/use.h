/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a command did with address handles, over all its processes. */
#pragma once

#include <stddef.h>

#include "ah/task.h"

struct ah_counts {
	uint64_t creates;      /* calls by the program, failed ones included */
	uint64_t duplicates;   /* handles obtained while an identical one was held */
	uint64_t real_creates; /* calls that reached the provider */
	uint64_t failures;
	uint64_t real_destroys, failed_destroys;
	uint64_t create_ns, destroy_ns;
	uint64_t avoidable_creates; /* real ones that sharing would have spared */
	uint64_t avoidable_ns;
	uint64_t indirect, untracked;
};

struct ah_device_use {
	char *name; /* NULL for all devices beyond the limit, taken together */
	bool spreads_paths, shared;
	struct fact max_ah;
	struct ah_counts counts;
	uint64_t peak_live, peak_distinct, peak_real, peak_if_shared;
};

struct ah_failure {
	int error; /* 0 if the provider set no errno */
	uint64_t count;
};

struct ah_use {
	char *const *command;
	struct ah_task task;
	int status;
	int signal; /* that ended the command, or 0 */
	bool sharing;
	uint32_t max_age_ms;

	bool observed; /* if not, the counts are unknown */
	bool still_running, exit_not_seen;
	uint64_t silent_processes;
	struct ah_counts totals;
	struct ah_device_use *devices;
	size_t device_count;
	struct ah_failure *failures;
	size_t failure_count;
};
