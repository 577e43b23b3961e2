/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The figures of two saved traces of mappings, device by device. */
#pragma once

#include "base/array.h"
#include "base/cleanup.h"
#include "base/map.h"
#include "trace/comparison.h"

struct compared_shape {
	uint64_t nents_in, nents_out;
	uint64_t counts[SIDES];
};

struct compared_device {
	const char *names[SIDES]; /* NULL on a side that lacks the device */
	const char *domains[SIDES];
	ARRAY(struct compared_figure) figures;
	ARRAY(struct compared_shape *) shapes;
};

struct dma_comparison {
	struct arena arena;
	struct compared_runs runs;
	ARRAY(struct compared_device *) devices;
	struct map devices_by_name, shapes_by_key;
};

static inline void dma_comparison_release(struct dma_comparison *comparison)
{
	map_release(&comparison->devices_by_name);
	map_release(&comparison->shapes_by_key);
	arena_release(&comparison->arena);
}

#define AUTO_DMA_COMPARISON CLEANUP(dma_comparison_release)
