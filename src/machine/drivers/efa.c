// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

const struct driver_support efa_support = {
	.traits = {
		.family = "efa",
		.pci_drivers = "efa",
		.rdma_module = "efa",
		.rdma_only_function = true,
		.unknown_memory = "efa has no counter for host memory",
	},
};
