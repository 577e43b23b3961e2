/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The host pages that an I/O page table maps, read while its owner may be changing it. */
#pragma once

#include "bpf/iommu/entry.h"
#include "bpf/iommu/owner.h"
#include "bpf/iommu/ram.h"
#include "bpf/walk/walk.h"

struct physical_memory {
	struct kernel_memory *kernel;
	uint64_t linear_map; /* a kernel address, less the physical one */
	struct ram ram;
	struct page_flags flags;
};

struct reach {
	struct frames driver, pinned;
	bool cut_short; /* by the deadline */
};

void reach_release(struct reach *reach);
#define AUTO_REACH CLEANUP(reach_release)

/*
 * Each frame that is added was mapped both before and after its owner was looked up. The deadline
 * is on the clock of monotonic_ms().
 */
int io_table_walk(const struct io_table *table, struct physical_memory *memory, int64_t deadline,
		  struct reach *reach, struct error *error);
