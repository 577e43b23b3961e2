// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/error.h"

#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"

static VPRINTF_LIKE(3) void describe(struct error *error, const char *cause, const char *format,
				     va_list arguments)
{
	/* Formatted apart first: an argument may be the error's own earlier text. */
	AUTO_FREE char *text = xvasprintf(format, arguments);

	if (error)
		snprintf(error->text, sizeof(error->text), "%s%s%s", text, *cause ? ": " : "",
			 cause);
}

int error_set(struct error *error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	describe(error, "", format, arguments);
	va_end(arguments);
	return code;
}

int error_errno(struct error *error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	describe(error, strerror(-code), format, arguments);
	va_end(arguments);
	return code;
}
