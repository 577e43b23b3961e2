/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The workloads on libibverbs. */
#pragma once

#include "base/buffer.h"
#include "bench/worker.h"

const struct workload *verbs_workload(enum bench_object object);
/* Appends a `found` line of bench/wire.h for each device. It opens none. */
void verbs_list_devices(struct buffer *out);
