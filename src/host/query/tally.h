/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Counts equal keys, and remembers their order. A zeroed tally is empty. */
#pragma once

#include "base/array.h"
#include "base/map.h"

struct tally_item {
	const char *key;
	const char *first; /* the detail that came with its first occurrence */
	uint64_t count;
};

struct tally {
	struct arena arena;
	struct map by_key;
	ARRAY(struct tally_item *) items;
};

/* Returns whether the key is new. */
static inline bool tally_add(struct tally *tally, const char *key, const char *detail)
{
	struct tally_item *item = map_get(&tally->by_key, key);

	if (!item) {
		item = arena_new(&tally->arena, struct tally_item);
		item->key = arena_strdup(&tally->arena, key);
		item->first = arena_strdup(&tally->arena, detail);
		map_put(&tally->by_key, item->key, item);
		*array_push(&tally->arena, &tally->items) = item;
	}
	return !item->count++;
}

static inline void tally_release(struct tally *tally)
{
	map_release(&tally->by_key);
	arena_release(&tally->arena);
	*tally = (struct tally){ 0 };
}

#define AUTO_TALLY CLEANUP(tally_release)
