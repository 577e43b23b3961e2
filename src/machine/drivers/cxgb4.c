// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

/* Crypto, TLS and iSCSI attach to every adapter as iw_cxgb4 does, and show on no netdev. */
static void collect_function(struct collector *collector, struct function *function)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);
	AUTO_LISTING struct listing holders = { 0 };

	collector_listing(collector, &holders, "/sys/module/cxgb4/holders");
	array_for_each_pointer(module, &holders)
		if (!streq(module, function->nic->rdma_module))
			collector_add_tie(collector, function, EVIDENCE_OFFLOAD, VERDICT_UNKNOWN,
					  "kernel module %s may offload work to it", module);
}

const struct nic_driver cxgb4_driver = {
	.family = "cxgb4",
	.pci_drivers = WORDS("cxgb4"),
	.rdma_module = "iw_cxgb4",
	.unknown_memory = "cxgb4 has no counter for host memory",
	.collect_function = collect_function,
};
