/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "collect/collect.h"
#include "model/iommu.h"

/* Adds any PCI function to `machine->iommu`, after collect(). One that is there is not added. */
struct iommu_device *collect_iommu_device(struct host *host, struct machine *machine,
					  const char *address);

/* For those of the machine's IOMMU devices from index `first` on. */
void collect_gpu_paths(struct collector *collector, size_t first);
