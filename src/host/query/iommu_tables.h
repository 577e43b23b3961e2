/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the queries that walk I/O page tables share. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
	TABLES_DEADLINE_MS = 5000,
};

/* That of the next table, if so many are left to be read by `end`. */
int64_t table_deadline(int64_t end, size_t left);
/* `pci` is NULL if it is about all of them. */
void record_table_failure(struct buffer *out, const char *pci, const struct error *error);
