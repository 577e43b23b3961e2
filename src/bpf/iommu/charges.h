/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The memory cgroups that pay for a set of page frames, by /proc/kpagecgroup. */
#pragma once

#include "bpf/iommu/frames.h"

struct charge {
	uint64_t inode; /* of the cgroup's folder; 0 for none */
	struct frames frames;
	uint64_t unmapped; /* of those, in no process's page tables */
};

struct charges {
	int flags_fd, cgroups_fd;
	ARRAY(struct charge) all; /* by inode */
};

/* -ETIMEDOUT, with a part of them added, if the deadline of monotonic_ms() passes. */
int charges_add(struct charges *charges, const struct frames *frames, int64_t deadline);
/* It leaves the descriptors open. */
void charges_release(struct charges *charges);
