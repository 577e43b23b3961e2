/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Items of one size, side by side. malloc() would put each between two of the provider's handles,
 * so that lookups range over twice the memory. At 10,000 handles that costs a sixth of the speed,
 * and benchmarks/ah often misses its target. A pool gives its memory back when it is empty.
 */
#pragma once

#include <stddef.h>

#include "libah/lock.h"

/* Set `item_size`, a multiple of 8, and leave the rest zero. */
struct ah_pool {
	size_t item_size;
	struct ah_lock lock;
	size_t taken;
	struct ah_pool_link *slabs, *free;
};

/* NULL without memory. */
void *ah_pool_take(struct ah_pool *pool);
void ah_pool_give(struct ah_pool *pool, void *item);
