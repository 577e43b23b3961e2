/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Bytes that grow. A zeroed buffer is empty; once written to, `data` ends in a NUL. */
#pragma once

#include "base/alloc.h"
#include "base/cleanup.h"

struct buffer {
	char *data;
	size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
/* Room for `size` more bytes, to be filled in place. buffer_commit() adds as many as were. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_commit(struct buffer *buffer, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);
/* Puts `separator` before the text, unless the buffer is empty. */
PRINTF_LIKE(3)
void buffer_join(struct buffer *buffer, const char *separator, const char *format, ...);
void buffer_truncate(struct buffer *buffer, size_t size);
/* The contents, "" if there are none. */
NEVER_NULL char *buffer_text(struct buffer *buffer);
/* The contents for the caller to free. The buffer is left empty. */
NEVER_NULL char *buffer_take(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#define AUTO_BUFFER CLEANUP(buffer_release)
