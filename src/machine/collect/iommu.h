/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"
#include "machine/model/iommu.h"

/* For those of the machine's IOMMU devices from index `first` on. */
void collect_gpu_paths(struct collector *collector, size_t first);
