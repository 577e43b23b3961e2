/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Many small allocations with one lifetime. A zeroed arena is ready for use. */
#pragma once

#include "base/alloc.h"

struct arena {
	struct arena_block *blocks;
	size_t used, size; /* of the first block */
};

/* The memory is zeroed. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
/* Copies exactly `size` bytes and adds a NUL. */
NEVER_NULL char *arena_memdup(struct arena *arena, const void *bytes, size_t size);
/* NULL gives NULL. */
char *arena_strdup(struct arena *arena, const char *text);
NEVER_NULL PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);
NEVER_NULL VPRINTF_LIKE(2) char *arena_vprintf(struct arena *arena, const char *format,
					       va_list arguments);
void arena_release(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
