// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver efa_driver = {
	.family = "efa",
	.pci_drivers = WORDS("efa"),
	.rdma_module = "efa",
	.listed_without_rdma = true,
	.rdma_only_function = true,
	.unknown_memory = "efa has no counter for host memory",
};
