/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a PCI function to the root of its I/O page table, with the kernel's own BTF alone. */
#pragma once

#include "bpf/iommu/entry.h"
#include "bpf/walk/kernel.h"

int io_table_locate(struct kernel *kernel, const char *pci, struct io_table *table,
		    struct error *error);
