/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What rdmacost and its benchmark executable say to each other, as lines of base/record.h. Both
 * come from one build, so this is no stored format.
 *
 *   executable  found name=     each device that libibverbs lists
 *               peer  pid=      each process of this job on this machine
 *               ready version= host= workers= leads= reports=
 *   rdmacost    the orders, if `leads`, or nothing to call the run off; then end of file
 *   executable  the orders of all hosts, then `progress` and `tally` lines, if `reports`
 *               error text=     at any time
 *               called-off      another rank has failed, and has said why
 */
#pragma once

#include "base/record.h"
#include "bench/progress.h"

/* A plan, one host and its devices, held as a result with no phases. */
void wire_put_orders(struct buffer *out, const struct bench_result *orders);
/* The part of the orders on which all hosts must agree. */
void wire_put_plan(struct buffer *out, const struct bench_plan *plan);
/* Parses `text` in place into a zeroed result. -EPROTO if they are not whole. */
int wire_get_orders(char *text, struct bench_result *orders);

void wire_put_progress(struct buffer *out, const struct progress *progress);
struct progress wire_get_progress(const struct record *record);
void wire_put_tally(struct buffer *out, struct stage stage, const struct bench_device *device,
		    const struct bench_tally *tally);
void wire_put_error(struct buffer *out, const char *text);

/* Adds a host, a variable, a device or a tally to a result that has its plan. Skips the rest. */
int wire_get_result(const struct record *record, struct bench_result *result);
/* Counts the workers and labels the devices. -EPROTO if a tally is missing. */
int wire_finish_result(struct bench_result *result);
