// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/buffer.h"

#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (!buffer->data || buffer->size + size >= buffer->capacity) {
		buffer->capacity = 2 * buffer->size + size + 64;
		buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
		buffer->data[buffer->size] = '\0';
	}
	return buffer->data + buffer->size;
}

void buffer_commit(struct buffer *buffer, size_t size)
{
	buffer->size += size;
	buffer->data[buffer->size] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	char *room = buffer_reserve(buffer, size);

	if (size)
		memcpy(room, bytes, size);
	buffer_commit(buffer, size);
}

void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

static VPRINTF_LIKE(2) void append_formatted(struct buffer *buffer, const char *format,
					     va_list arguments)
{
	AUTO_FREE char *text = xvasprintf(format, arguments);

	buffer_puts(buffer, text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append_formatted(buffer, format, arguments);
	va_end(arguments);
}

void buffer_join(struct buffer *buffer, const char *separator, const char *format, ...)
{
	va_list arguments;

	if (buffer->size)
		buffer_puts(buffer, separator);
	va_start(arguments, format);
	append_formatted(buffer, format, arguments);
	va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size < buffer->size) {
		buffer->size = size;
		buffer->data[size] = '\0';
	}
}

char *buffer_text(struct buffer *buffer)
{
	buffer_append(buffer, "", 0);
	return buffer->data;
}

char *buffer_take(struct buffer *buffer)
{
	char *text = buffer_text(buffer);

	*buffer = (struct buffer){ 0 };
	return text;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
