/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "bench/tally.h"

struct progress {
	struct stage stage;
	uint64_t done, total; /* calls of this stage */
};

/* Told of progress now and then. A result other than 0 ends the benchmark, which returns it. */
struct observer {
	int (*notify)(void *context, const struct progress *progress);
	void *context;
};
