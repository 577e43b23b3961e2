// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver bng_driver = {
	.family = "bng",
	.pci_drivers = WORDS("bng_en"),
	.rdma_module = "bng_re",
	.registers_no_device = true, /* as of Linux 7.3 */
	.unknown_memory = "bng_en has no counter for its context memory",
};
