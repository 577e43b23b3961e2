// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

static void find_on_function(struct machine *machine, const struct function *function)
{
	if (function_has_hardware_rdma(function) && !function->parent && !function->kept_reason)
		add_finding(
			machine, function, "bnxt-context-no-help", SEVERITY_INFO,
			"Removing bnxt_re will not free the context memory for RoCE: bnxt_en takes it whenever the NIC is RoCE-capable.")
			->fix =
			"Where the kernel offers it, set the function's permanent devlink parameter enable_roce to false, and reboot.";
}

extern const struct walker bnxt_walker;

const struct nic_driver bnxt_driver = {
	.family = "bnxt",
	.pci_drivers = WORDS("bnxt_en"),
	.rdma_module = "bnxt_re",
	.listed_without_rdma = true,
	.idle_owner = "bnxt_re",
	.idle_qp_types = WORDS("GSI", "UD"),
	.unknown_memory = "bnxt_en has no counter for its context memory",
	.tables = { "bnxt_en's context memory", "context", .walker = WALKER(bnxt_walker) },
	.find_on_function = find_on_function,
};
