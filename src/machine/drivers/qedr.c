// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver qedr_driver = {
	.family = "qedr",
	.pci_drivers = WORDS("qede"),
	.rdma_module = "qedr",
	.listed_without_rdma = true,
	.unknown_memory = "qed has no counter for its context pages",
};
