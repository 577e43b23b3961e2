/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From the times of the runs to means, spreads, intervals and verdicts. */
#pragma once

#include "bench/result.h"

/* Each phase needs a device at least, and the same number of runs on all of them. */
void bench_judge(struct bench_result *result);
