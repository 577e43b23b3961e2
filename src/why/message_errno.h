/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The errno that a line of a log gives, or 0. */
#pragma once

#include "why/sentence.h"

/* By its text or its name. `start` gets where it stands. */
int errno_in_words(const char *line, const char **start);
/* "errno 12", "error=14" or "-12". A -1 says only that a call failed. */
int errno_in_numbers(const struct sentence *words);
/* Of a line that only goes on with that message, such as "3: Error: Bad address". */
int message_lone_errno(const char *line, const char *message);

/* Where the number stands in "returned with status 22", or -1. */
int returned_value(const struct sentence *words);
