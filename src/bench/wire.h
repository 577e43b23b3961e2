/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What MPI ranks send each other, as lines of base/record.h, so that hosts of another byte order
 * or word size agree. It is no stored format.
 */
#pragma once

#include "base/record.h"
#include "bench/tally.h"

/* The part of a plan on which all ranks must agree. It is only ever compared. */
void bench_wire_put_plan(struct buffer *out, const struct bench_plan *plan);
/* The one host that bench_admit() described, and its devices. */
void bench_wire_put_host(struct buffer *out, const struct bench_result *result);
void bench_wire_put_tally(struct buffer *out, struct stage stage, const struct bench_device *device,
			  const struct bench_tally *tally);

/* Parses `text` in place, and adds its hosts or tallies to a result that has its plan. */
int bench_wire_get(char *text, struct bench_result *result);
/* Counts the workers and labels the devices. -EPROTO if a tally is missing. */
int bench_wire_finish_result(struct bench_result *result);
