// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/arena.h"

#include <stdalign.h>
#include <string.h>

#include "base/array.h"
#include "base/cleanup.h"

enum {
	BLOCK_SIZE = 64 * KIB,
};

struct arena_block {
	struct arena_block *next;
	alignas(max_align_t) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
	size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
	struct arena_block *block;

	if (arena->blocks && size > BLOCK_SIZE / 4) {
		/* A block of its own, so that the current one is not left half empty. */
		block = xcalloc(1, sizeof(*block) + size);
		block->next = arena->blocks->next;
		arena->blocks->next = block;
		return block->bytes;
	}
	if (!arena->blocks || start + size > arena->size) {
		arena->size = size > BLOCK_SIZE ? size : BLOCK_SIZE;
		block = xcalloc(1, sizeof(*block) + arena->size);
		block->next = arena->blocks;
		arena->blocks = block;
		start = 0;
	}
	arena->used = start + size;
	return arena->blocks->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	return take(arena, size, alignof(uint64_t));
}

char *arena_memdup(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = take(arena, size + 1, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_memdup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	AUTO_FREE char *text = xvasprintf(format, arguments);

	return arena_memdup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return text;
}

void arena_release(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	*arena = (struct arena){ 0 };
}

void *array_make_room(struct arena *arena, void *items, size_t count, size_t item_size)
{
	size_t capacity = count ? 2 * count : 1;
	void *moved;

	/* The capacity is always the next power of two, so it need not be stored. */
	if (count & (count - 1))
		return items;
	if (!arena)
		return xreallocarray(items, capacity, item_size);
	moved = arena_alloc(arena, capacity * item_size);
	return count ? memcpy(moved, items, count * item_size) : moved;
}
