/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Functions return 0 or a negative errno. One that knows more than the errno says it here. */
#pragma once

#include "base/macros.h"

struct error {
	char text[512];
};

/* Fills in `error`, which may be NULL, and returns `code`: return error_set(error, -EINVAL, ...) */
PRINTF_LIKE(3) int error_set(struct error *error, int code, const char *format, ...);
/* The same, followed by ": " and the words for `code`. */
PRINTF_LIKE(3) int error_errno(struct error *error, int code, const char *format, ...);
