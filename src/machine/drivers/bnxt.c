// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

const struct driver_support bnxt_support = {
	.traits = {
		.family = "bnxt",
		.pci_drivers = "bnxt_en",
		.rdma_module = "bnxt_re",
		.idle_owner = "bnxt_re",
		.idle_qp_types = "GSI UD",
		.unknown_memory = "bnxt_en has no counter for its context memory",
	},
};
