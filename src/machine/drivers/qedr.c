// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

const struct driver_support qedr_support = {
	.traits = {
		.family = "qedr",
		.pci_drivers = "qede",
		.rdma_module = "qedr",
		.unknown_memory = "qed has no counter for its context pages",
	},
};
