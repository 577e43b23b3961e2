/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The tracer of scatter-list mappings. Only in builds where HAVE_BPF is 1. */
#pragma once

#include "base/error.h"
#include "trace/dma_trace.h"
#include "trace/loop.h"

struct dma_options {
	struct strings devices; /* by the kernel's names; none means all */
	bool callers;
	/* Optional: called for each mapping and unmapping, while the loop waits. */
	void (*on_event)(const struct dma_event *event, void *context);
	void *context;
};

struct dma_tracer;

/* The arguments must outlive the tracer. */
int dma_tracer_attach(const struct dma_options *options, struct trace_loop *loop,
		      struct dma_trace *trace, struct dma_tracer **attached, struct error *error);
/* Detaches, and fills in the trace. */
void dma_tracer_finish(struct dma_tracer *tracer);
void dma_tracer_free(struct dma_tracer *tracer);
DEFINE_CLEANUP(struct dma_tracer *, dma_tracer_free)
#define AUTO_DMA_TRACER CLEANUP(dma_tracer_free_pointer)
