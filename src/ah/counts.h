/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* rdmacost's end of the ledger in which the preload object counts. */
#pragma once

#include "ah/use.h"
#include "base/error.h"
#include "libah/ledger.h"
#include "libah/settings.h"

/* Starts as { .fd = -1 }, and is released even if it could not be made. */
struct ah_ledger_file {
	int fd;
	struct ah_ledger *ledger;
};

/* Notes in `settings` where the ledger is to be found. */
int ah_ledger_file_create(struct ah_ledger_file *file, struct ah_settings *settings,
			  struct error *error);
void ah_ledger_file_release(struct ah_ledger_file *file);
/* Fills in the counts of `use`. */
void ah_ledger_file_read(const struct ah_ledger_file *file, enum ah_mode mode, struct ah_use *use);
void ah_use_release(struct ah_use *use);
