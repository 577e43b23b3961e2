/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Walks over /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Whether an error is more than a process having ended. */
bool proc_is_failure(int err);

/*
 * Calls `visit` for each entry of a folder whose name is a number: the processes of /proc, or a
 * process's threads or descriptors. Returns the number of failures, the folder's own included,
 * that were not just a process ending.
 */
uint64_t proc_for_each_numbered(int parent, const char *path,
				int (*visit)(int folder, const char *number, void *context),
				void *context);
/* The same for the threads of a process. */
uint64_t proc_for_each_thread(int proc, const char *pid,
			      int (*visit)(int folder, const char *number, void *context),
			      void *context);

/* What a descriptor is open on, without waiting for a dead file server. 0 or a negative errno. */
int proc_stat_descriptor(int folder, const char *number, struct statx *status);
/*
 * The same walk over all descriptors of a process. A thread may have a table of its own, and once
 * the main thread has ended only the others show the shared one.
 */
uint64_t proc_for_each_descriptor(int proc, const char *pid,
				  int (*visit)(int folder, const char *number, void *context),
				  void *context);
