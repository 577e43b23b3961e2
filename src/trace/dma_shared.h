/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What dma.bpf.c and its reader share. The includer brings __u32 and __u64. */
#pragma once

#include "base/histogram_bucket.h"

enum {
	DMA_NAME_SIZE = 40,
	/* The tracer's own frames, the mapping function and its caller. */
	DMA_STACK_DEPTH = 6,
	DMA_MAX_FILTERS = 256,
	DMA_MAX_SITES = 1024,
	DMA_MAX_SHAPES = 32768,
};

/* Where calls come from. The stack is 0 unless callers are wanted. */
struct dma_site {
	char device[DMA_NAME_SIZE];
	__u64 stack;
};

struct dma_frames {
	__u64 addresses[DMA_STACK_DEPTH];
};

struct dma_times {
	__u64 sum, max;
	__u64 buckets[HISTOGRAM_BUCKETS];
};

struct dma_site_times {
	struct dma_times map, unmap;
};

/* A failure has no entries out. */
struct dma_shape_key {
	struct dma_site site;
	__u32 nents_in, nents_out;
};

struct dma_shape_sums {
	__u64 count, bytes;
};

struct dma_call {
	struct dma_shape_key shape;
	__u64 end_ns, duration_ns, bytes;
	__u32 is_unmap, unused;
};
