// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

/* The fair scan of VF commands added no parameter or message, only this member. */
static enum truth has_fair_scan(struct collector *collector)
{
	WITH_STAKES(collector, STAKES_NONE);
	AUTO_FREE char *records = collector_records(
		collector, NULL, "btf-member/mlx4_core/mlx4_mfunc_master_ctx/next_slave");
	struct record record;

	return record_next(&(char *){ records }, &record) ? field_truth(&record, "present") :
							    TRUTH_UNKNOWN;
}

static void collect_function(struct collector *collector, struct function *function)
{
	/* The scan runs in the PF's kernel. A guest sees its VF as a PF, with this device id. */
	bool is_vf = function->kind == FUNCTION_VIRTUAL || function->device_id.value == 0x1002 ||
		     function->device_id.value == 0x1004;

	if (!is_vf && !collector->figures_only && !collector->use_only)
		function->mlx4_fair_scan = has_fair_scan(collector);
	if (fact_positive(function->vf_count))
		add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_BUSY,
			"it relays the management datagrams of its VFs");
}

const struct driver_support mlx4_support = {
	.traits = {
		.family = "mlx4",
		.pci_drivers = "mlx4_core",
		.rdma_module = "mlx4_ib",
		.idle_owner = "mlx4_ib",
		.idle_qp_types = "SMI GSI UD DRIVER",
		.unknown_memory = "mlx4 has no counter for its ICM",
	},
	.collect_function = collect_function,
};
