/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"
#include "machine/model/iommu.h"

/* For those of the machine's IOMMU devices from index `first` on. */
void collect_gpu_paths(struct collector *collector, size_t first);
/* Where sysfs showed no unit, takes them from the kernel's log. Changes `log`. */
void collect_logged_iommu(struct collector *collector, struct buffer *log);
