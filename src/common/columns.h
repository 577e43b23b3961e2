/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The LIST of -o. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum {
	MOST_COLUMNS = 64,
};

/*
 * Takes names with commas between, in place of the `*count` indexes in `columns`, or with a leading
 * + after them. `find` gives the index for a name.
 */
int columns_choose(const char *list, bool (*find)(const char *name, size_t *index), size_t *columns,
		   size_t *count, struct error *error);
