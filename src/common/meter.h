/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Progress on standard error, once work has taken a while: redrawn on a terminal, rare in a log. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

struct meter {
	int64_t started_ms, due_ms;
	bool drawn;
};

struct meter meter_start(void);
/* Does nothing until the next line is due. */
PRINTF_LIKE(2) void meter_show(struct meter *meter, const char *format, ...);
/* Call it before anything else goes to the terminal. */
void meter_clear(struct meter *meter);
