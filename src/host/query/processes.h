/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Walks over /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether an error is more than a process having ended. */
bool is_failure(int err);

/*
 * Calls `visit` for each entry of a folder whose name is a number: the processes of /proc, or a
 * process's threads or descriptors. Returns the number of failures, the folder's own included,
 * that were not just a process ending.
 */
uint64_t for_each_numbered(int parent, const char *path,
			   int (*visit)(int folder, const char *number, void *context),
			   void *context);
