/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What `trace dma` saw. Everything in it lives in its arena. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/cleanup.h"
#include "base/histogram.h"

/* Mappings that succeeded with the same number of entries in, and the same number out. */
struct dma_shape {
	uint32_t nents_in, nents_out;
	uint64_t count, bytes;
};

/* Of one device, or of one calling function on it. */
struct dma_activity {
	const char *name;
	ARRAY(struct dma_shape) shapes; /* the most frequent first */
	uint64_t maps, failures, bytes, nents_in, nents_out;
	struct histogram map_ns, unmap_ns;
};

struct dma_device {
	struct dma_activity all;
	const char *domain;		      /* as in struct function; NULL if unknown */
	ARRAY(struct dma_activity *) callers; /* by the time that they spent */
};

struct dma_trace {
	struct arena arena;
	const char *kernel;
	double seconds;
	uint64_t lost_events;
	bool has_callers;
	ARRAY(struct dma_device *) devices;
	struct strings notes; /* what the trace could not see */
};

struct dma_event {
	const char *device;
	const char *caller; /* NULL unless callers are wanted */
	bool is_unmap;
	uint32_t nents_in, nents_out; /* none out if the mapping failed */
	uint64_t bytes, duration_ns;
	double seconds; /* from the start of the trace to the end of the call */
};

/* These two add what is new. */
struct dma_device *dma_trace_device(struct dma_trace *trace, const char *name);
struct dma_activity *dma_trace_caller(struct dma_trace *trace, struct dma_device *device,
				      const char *name);
/* A shape with no entries out counts as failures. */
void dma_activity_add(struct dma_trace *trace, struct dma_activity *activity,
		      struct dma_shape shape);
PRINTF_LIKE(2) void dma_trace_note(struct dma_trace *trace, const char *format, ...);
/* Joins equal shapes and puts everything in order. */
void dma_trace_finish(struct dma_trace *trace);
void dma_trace_release(struct dma_trace *trace);
#define AUTO_DMA_TRACE CLEANUP(dma_trace_release)
