/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading saved page_owner, show_stacks, allocinfo and vmallocinfo dumps. */
#pragma once

#include "base/error.h"
#include "pages/dump.h"

/* "-" is standard input. Returns a descriptor, or -EDEADLK for a file that must not be read. */
int dump_open(const char *path, struct error *error);

struct dump_progress {
	void (*report)(struct dump_progress *progress, uint64_t file_bytes, uint64_t records);
};

/*
 * Sums all that is left in `fd`, plain or compressed, in memory that grows only with the number of
 * different stacks. `progress` may be NULL. Unless the caller sets `dump->page_size`, it is this
 * machine's for the kernel's own files, and otherwise 4096.
 */
int dump_read(int fd, struct dump *dump, struct dump_progress *progress, struct error *error);
