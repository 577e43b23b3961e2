/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A hash table from strings to pointers. A zeroed map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t count, capacity;
	uint64_t seed;
};

/* NULL if the key is absent or is NULL. */
void *map_get(const struct map *map, const char *key);
/* The key is not copied: it must outlive the map. */
void map_put(struct map *map, const char *key, void *value);
void map_release(struct map *map);
