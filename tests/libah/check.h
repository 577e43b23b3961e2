/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For test programs that run under rdmacost, and so have no cmocka around them. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static inline void check_at(bool holds, const char *park_claim, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: %s does not hold (errno %d)\n", line, park_claim, errno);
	_exit(1);
}

#define CHECK(park_claim) check_at(park_claim, #park_claim, __LINE__)
