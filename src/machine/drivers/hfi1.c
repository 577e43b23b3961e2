// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

static const struct kept_path redaction[] = { { "/sys/class/hfi1*", KEEP_NAMES }, { 0 } };

const struct nic_driver hfi1_driver = {
	.family = "hfi1",
	.pci_drivers = WORDS("hfi1"),
	.rdma_module = "hfi1",
	.listed_without_rdma = true,
	.rdma_only_function = true,
	/* PSM2 programs use /dev/hfi1_N and make no verbs object. */
	.bypass_class = "/sys/class/hfi1_user",
	.unknown_memory = "hfi1 has no counter for host memory",
	.redaction = redaction,
};
