// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_exist(void *allocated)
{
	if (!allocated) {
		fputs("rdmacost: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

void *xcalloc(size_t count, size_t size)
{
	return must_exist(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return must_exist(reallocarray(old, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return must_exist(strdup(text));
}

char *xmemdup(const void *bytes, size_t size)
{
	char *copy = must_exist(malloc(size + 1));

	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return must_exist(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}
