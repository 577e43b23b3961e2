// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/hash.h"

struct map_slot {
	const char *key;
	void *value;
};

static struct map_slot *find_slot(const struct map *map, const char *key)
{
	size_t at = hash_bytes(key, strlen(key), map->seed);

	for (;; at++) {
		struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->key || !strcmp(slot->key, key))
			return slot;
	}
}

static void grow(struct map *map)
{
	struct map old = *map;

	/* Keys come from other people's files, which must not be able to pick collisions. */
	map->seed = (uint64_t)monotonic_ns();
	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void *map_get(const struct map *map, const char *key)
{
	return map->count && key ? find_slot(map, key)->value : NULL;
}

void map_put(struct map *map, const char *key, void *value)
{
	struct map_slot *slot;

	if (4 * map->count >= 3 * map->capacity)
		grow(map);
	slot = find_slot(map, key);
	map->count += !slot->key;
	*slot = (struct map_slot){ key, value };
}

void map_release(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
