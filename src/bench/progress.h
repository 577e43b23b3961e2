/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "bench/tally.h"
#include "common/meter.h"

struct progress {
	struct stage stage;
	uint64_t done, total; /* calls of this stage */
};

struct bench_meter {
	const struct bench_plan *plan;
	struct meter line;
};

/* `meter` may be NULL. */
void bench_meter_show(struct bench_meter *meter, const struct progress *progress);
