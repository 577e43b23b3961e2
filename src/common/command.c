// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/command.h"

#include "base/text.h"

static VPRINTF_LIKE(2) void say(const struct command *point_at, const char *format,
				va_list arguments)
{
	AUTO_FREE char *text = xvasprintf(format, arguments);
	AUTO_FREE char *safe = text_printable(text);

	if (point_at)
		fprintf(stderr, "rdmacost: %s (see 'rdmacost %s --help')\n", safe, point_at->name);
	else
		fprintf(stderr, "rdmacost: %s\n", safe);
}

void notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(NULL, format, arguments);
	va_end(arguments);
}

int fail(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(NULL, format, arguments);
	va_end(arguments);
	return status;
}

int fail_usage(const struct command *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(command, format, arguments);
	va_end(arguments);
	return STATUS_USAGE;
}
