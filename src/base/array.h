/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Typed arrays that grow. A zeroed one is empty. Growing moves the items. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

#define ARRAY(type)           \
	struct {              \
		type *items;  \
		size_t count; \
	}

NEVER_NULL void *array_make_room(struct arena *arena, void *items, size_t count, size_t item_size);

/* Appends a zeroed item and returns its address. With a NULL arena, free() the items. */
#define array_push(arena, array)                                                      \
	({                                                                            \
		__typeof__(array) grown_ = (array);                                   \
		grown_->items = array_make_room(arena, grown_->items, grown_->count,  \
						sizeof(*grown_->items));              \
		(__typeof__(grown_->items))memset(&grown_->items[grown_->count++], 0, \
						  sizeof(*grown_->items));            \
	})

/* `item` is a pointer to each item in turn. */
#define array_for_each(item, array)                              \
	for (__typeof__(*(array)->items) *item = (array)->items; \
	     item && item < (array)->items + (array)->count; item++)

/* For arrays of pointers: `item` is each pointer in turn. */
#define array_for_each_pointer(item, array)                                                      \
	for (__typeof__(*(array)->items) *item##_at = (array)->items, item = NULL;               \
	     item##_at && item##_at < (array)->items + (array)->count && (item = *item##_at, 1); \
	     item##_at++)

#define array_sort(array, compare)                                                         \
	((array)->count > 1 ?                                                              \
		 qsort((array)->items, (array)->count, sizeof(*(array)->items), compare) : \
		 (void)0)

struct strings {
	const char **items;
	size_t count;
};
