// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

const struct nic_driver mana_driver = {
	.family = "mana",
	.pci_drivers = WORDS("mana"),
	.rdma_module = "mana_ib",
	/* The RDMA device for raw packet QPs, which DPDK uses. The netdev does not depend on it. */
	.other_rdma_aux = "mana.eth.",
	.unknown_memory = "mana has no counter for host memory",
};
