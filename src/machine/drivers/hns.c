// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

static void collect_function(struct collector *collector, struct function *function)
{
	/* hns_roce_function_clear() resets each VF, and takes its resources away. */
	if (fact_positive(function->vf_count) && function_has_hardware_rdma(function))
		collector_add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_BUSY,
				  "its RDMA device holds the RDMA resources of its VFs");
}

const struct nic_driver hns_driver = {
	.family = "hns",
	.pci_drivers = WORDS("hns3"),
	.rdma_module = "hns_roce_hw_v2",
	.unknown_memory = "hns has no counter for its context tables",
	.collect_function = collect_function,
};
