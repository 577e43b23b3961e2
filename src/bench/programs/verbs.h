/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The workloads on libibverbs. */
#pragma once

#include "bench/worker.h"

const struct workload *bench_verbs_workload(enum bench_object object);
/* Their names, in order. It opens none. */
void bench_verbs_list_devices(struct arena *arena, struct strings *names);
