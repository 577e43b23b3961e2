// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/pool.h"

#include <stdlib.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

enum {
	SLAB_ITEMS = 128,
};

/* The start of a slab, or of a free item. */
struct ah_pool_link {
	struct ah_pool_link *next;
};

static void add_free(struct ah_pool *pool, struct ah_pool_link *item)
{
	item->next = pool->free;
	pool->free = item;
	ASAN_POISON_MEMORY_REGION(item, pool->item_size);
}

static void add_slab(struct ah_pool *pool)
{
	struct ah_pool_link *slab = malloc(sizeof(*slab) + SLAB_ITEMS * pool->item_size);

	if (!slab)
		return;
	slab->next = pool->slabs;
	pool->slabs = slab;
	for (size_t i = SLAB_ITEMS; i--;)
		add_free(pool, (void *)((char *)(slab + 1) + i * pool->item_size));
}

void *ah_pool_take(struct ah_pool *pool)
{
	struct ah_pool_link *item;

	ah_lock(&pool->lock);
	if (!pool->free)
		add_slab(pool);
	item = pool->free;
	if (item) {
		ASAN_UNPOISON_MEMORY_REGION(item, pool->item_size);
		pool->free = item->next;
		pool->taken++;
	}
	ah_unlock(&pool->lock);
	return item;
}

static void free_slabs(struct ah_pool *pool)
{
	for (struct ah_pool_link *slab = pool->slabs, *next; slab; slab = next) {
		next = slab->next;
		free(slab);
	}
	pool->slabs = pool->free = NULL;
}

void ah_pool_give(struct ah_pool *pool, void *item)
{
	ah_lock(&pool->lock);
	if (--pool->taken)
		add_free(pool, item);
	else
		free_slabs(pool);
	ah_unlock(&pool->lock);
}
