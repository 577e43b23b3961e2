/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Free memory, once it has stopped moving. */
#pragma once

#include "host/host.h"
#include "reclaim/plan.h"

struct level {
	bool known;
	int64_t bytes, available_bytes;
	uint64_t range_bytes; /* of the samples that `bytes` is the median of */
};

/*
 * From /proc/zoneinfo, the pages that the kernel does not hold for itself: free, on a per-CPU
 * list, in the page cache or in a process. Parses in place; -EINVAL if it names no free pages.
 */
int zoneinfo_spare_pages(char *text, uint64_t *pages);
/* What the kernel could hand out: MemAvailable, and the per-CPU lists that it leaves out. */
int meminfo_read_room(struct host *host, uint64_t *bytes);
/* Takes from about one second, on a quiet machine, to ten. */
struct level meminfo_settle(struct host *host);
struct saving saving_between(const struct level *before, const struct level *after);
