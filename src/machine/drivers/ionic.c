// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver ionic_driver = {
	.family = "ionic",
	.pci_drivers = WORDS("ionic"),
	.rdma_module = "ionic_rdma",
	.unknown_memory = "ionic has no counter for host memory",
};
