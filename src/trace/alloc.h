/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The tracer of page allocations. Only in builds where HAVE_BPF is 1. */
#pragma once

#include "base/error.h"
#include "trace/alloc_trace.h"
#include "trace/loop.h"

struct alloc_tracer;

/* The trace must outlive the tracer. */
int alloc_tracer_attach(struct alloc_trace *trace, struct alloc_tracer **attached,
			struct error *error);
/*
 * Drivers go on allocating, and RCU on freeing, after a command returns. This waits until memory
 * has been steady for `seconds`, for 15 times as long at most, and notes if it was not.
 */
void alloc_tracer_settle(struct alloc_tracer *tracer, struct trace_loop *loop, double seconds);
/* Detaches, and fills in the trace. */
void alloc_tracer_finish(struct alloc_tracer *tracer, const struct trace_loop *loop);
void alloc_tracer_free(struct alloc_tracer *tracer);
DEFINE_CLEANUP(struct alloc_tracer *, alloc_tracer_free)
#define AUTO_ALLOC_TRACER CLEANUP(alloc_tracer_free_pointer)
