/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The workload against a model of a PF's command channel, in virtual time. */
#pragma once

#include "bench/progress.h"

/* Fills in a result that has only its plan, with a worker for each VF at least. */
int bench_simulate(struct bench_result *result, struct bench_meter *meter);
