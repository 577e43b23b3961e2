/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Allocation that cannot fail: without memory the program says so and exits with status 1. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
/* Copies exactly `size` bytes, NULs included, and adds a NUL. */
NEVER_NULL char *xmemdup(const void *bytes, size_t size);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
NEVER_NULL VPRINTF_LIKE(1) char *xvasprintf(const char *format, va_list arguments);
/* For what another library allocated. */
__attribute__((returns_nonnull)) void *must_exist(void *allocated);

/* In a function that takes `format, ...`: the formatted text, for the caller to free. */
#define FORMAT_ARGUMENTS(format)                        \
	({                                              \
		va_list arguments_;                     \
		char *text_;                            \
		va_start(arguments_, format);           \
		text_ = xvasprintf(format, arguments_); \
		va_end(arguments_);                     \
		text_;                                  \
	})
