/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a process's memlock limit comes from, and where to raise it. */
#pragma once

#include "host/host.h"
#include "machine/model/machine.h"

/*
 * `limit` is the process's soft limit. If the process has ended, `pid` may be its nearest living
 * ancestor, or 0. `cgroup` is the process's own path, or NULL for that of `pid`. Neither member of
 * the result is NULL.
 */
struct memlock_origin memlock_origin(struct arena *arena, struct host *host, uint64_t pid,
				     uint64_t limit, const char *cgroup);
/* The same, in the arena of a machine that is at hand, which gains the ancestors. */
struct memlock_origin memlock_origin_of(struct host *host, struct machine *machine, uint64_t pid,
					uint64_t limit, const char *cgroup);
