// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/meter.h"

#include "base/clock.h"
#include "common/command.h"
#include "common/table.h"

enum {
	QUIET_MS = 1000,
	TERMINAL_MS = 200,
	LOG_MS = 10000,
};

struct meter meter_start(void)
{
	int64_t now = monotonic_ms();

	return (struct meter){ now, now + QUIET_MS };
}

void meter_show(struct meter *meter, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	int64_t now = monotonic_ms();
	va_list arguments;

	if (now < meter->due_ms)
		return;
	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	meter->drawn = terminal_can_redraw(stderr);
	meter->due_ms = now + (meter->drawn ? TERMINAL_MS : LOG_MS);
	fprintf(stderr, meter->drawn ? "\rrdmacost: %s\033[K" : "rdmacost: %s\n", text);
}

void meter_clear(struct meter *meter)
{
	if (meter->drawn)
		fputs("\r\033[K", stderr);
	meter->drawn = false;
}
