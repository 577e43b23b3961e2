/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where the kernel maps RAM. A table's entries are physical addresses, and BPF reads virtual ones.
 */
#pragma once

#include "bpf/iommu/entry.h"
#include "bpf/iommu/ram.h"
#include "bpf/walk/kernel.h"

/* `offset` is a kernel address less the physical one. It is proved on a page of the caller's. */
int linear_map_find(struct kernel *kernel, const struct ram *ram, const struct io_table *table,
		    uint64_t *offset, struct error *error);
