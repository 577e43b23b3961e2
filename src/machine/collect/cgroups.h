/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"

/* What has been read, since the processes of a job share their cgroups. A zeroed one is empty. */
struct cgroup_cache {
	struct map rdma, memory, visible; /* by folder */
};

void cgroup_cache_release(struct cgroup_cache *cache);
void collect_cgroup_limits(struct collector *collector, struct cgroup_cache *cache,
			   struct allowance *allowance);
