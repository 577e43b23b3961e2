/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The host pages that a PCI function of the running machine can reach through its IOMMU. */
#pragma once

#include "bpf/iommu/table.h"
#include "bpf/walk/kernel.h"

/* What the walks of all functions share. */
struct reach_meter {
	struct kernel *kernel;
	struct physical_memory memory;
};

int reach_meter_open(struct reach_meter **opened, struct error *error);
void reach_meter_close(struct reach_meter *meter);
DEFINE_CLEANUP(struct reach_meter *, reach_meter_close)
#define AUTO_REACH_METER CLEANUP(reach_meter_close_pointer)

/* The deadline is on the clock of monotonic_ms(). */
int reach_measure(struct reach_meter *meter, const char *pci, int64_t deadline, struct reach *reach,
		  struct error *error);
