// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver erdma_driver = {
	.family = "erdma",
	.pci_drivers = WORDS("erdma"),
	.rdma_module = "erdma",
	/* It borrows another function's netdev: the one with its MAC address. */
	.rdma_only_function = true,
	.unknown_memory = "erdma has no counter for host memory",
};
