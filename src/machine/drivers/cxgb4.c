// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

enum {
	FUNCTIONS_IN_SLOT = 8,
};

/* Crypto, TLS and iSCSI attach to every adapter as iw_cxgb4 does, and show on no netdev. */
static void tie_to_offloads(struct collector *collector, struct function *function)
{
	AUTO_LISTING struct listing holders = { 0 };

	collector_listing(collector, &holders, "/sys/module/cxgb4/holders");
	array_for_each_pointer(module, &holders)
		if (!streq(module, function->nic->rdma_module))
			collector_add_tie(collector, function, EVIDENCE_OFFLOAD, VERDICT_UNKNOWN,
					  "kernel module %s may offload work to it", module);
}

/* One function runs the card's firmware and ports. The VFs and storage hang on the others. */
static void tie_to_siblings(struct collector *collector, struct function *function)
{
	int slot_length = (int)strcspn(function->pci, ".");

	for (int number = 0; number < FUNCTIONS_IN_SLOT; number++) {
		AUTO_FREE char *path = xasprintf("/sys/bus/pci/devices/%.*s.%d", slot_length,
						 function->pci, number);
		AUTO_FREE char *driver = NULL;
		AUTO_FREE char *vfs = NULL;

		if (streq(last_component(path), function->pci))
			continue;
		if (!collector_read(collector, &vfs, "%s/sriov_numvfs", path) && !streq(vfs, "0"))
			collector_add_tie(collector, function, EVIDENCE_VFS, VERDICT_BUSY,
					  "it runs the card, on which %s has VFs",
					  last_component(path));
		if (!collector_link(collector, &driver, "%s/driver", path) &&
		    !streq(last_component(driver), "cxgb4"))
			collector_add_tie(collector, function, EVIDENCE_OFFLOAD, VERDICT_UNKNOWN,
					  "it runs the card, on which %s drives %s",
					  last_component(driver), last_component(path));
	}
}

static void collect_function(struct collector *collector, struct function *function)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);

	tie_to_offloads(collector, function);
	if (function->pci)
		tie_to_siblings(collector, function);
}

const struct nic_driver cxgb4_driver = {
	.family = "cxgb4",
	.pci_drivers = WORDS("cxgb4"),
	.rdma_module = "iw_cxgb4",
	.unknown_memory = "cxgb4 has no counter for host memory",
	.collect_function = collect_function,
};
