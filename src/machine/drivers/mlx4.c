// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/vendor.h"

enum {
	FAIR_SCAN,
};

static const struct property properties[] = {
	[FAIR_SCAN] = { "mlx4_fair_scan", PROPERTY_TRUTH,
			"does mlx4 serve its VFs' commands in turn?",
			"fair scan of VFs: %s (from BTF)", .compared = true },
	{ 0 },
};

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
	/* The scan runs in the PF's kernel. */
	bool is_vf = function->kind == FUNCTION_VIRTUAL || function->guest_vf;

	if (!is_vf && !collector->figures_only && !collector->use_only)
		property_set(collector->arena, &properties[FAIR_SCAN], function,
			     fact_of_truth(has_fair_scan(collector)));
	if (fact_positive(function->vf_count))
		collector_add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_BUSY,
				  "it relays the management datagrams of its VFs");
}

static void find_unfair_scan(struct machine *machine, const struct function *function)
{
	struct fact fair = property_get(&properties[FAIR_SCAN], function).fact;

	if (fair.known && !fair.value && fact_positive(function->vf_count))
		add_finding(
			machine, function, "mlx4-unfair-vfs", SEVERITY_WARNING,
			"This mlx4_core serves its VFs' commands from the lowest VF up, so the higher ones wait longer.")
			->fix =
			"Run a kernel with commit 79ebfb11fe08 (Linux 5.13) on this host. 'rdmacost bench mr' shows the difference.";
}

extern const struct walker mlx4_walker;

const struct nic_driver mlx4_driver = {
	.family = "mlx4",
	.pci_drivers = WORDS("mlx4_core"),
	.rdma_module = "mlx4_ib",
	.vf_ids = (const uint16_t[]){ 0x1002, 0x1004, 0 },
	.listed_without_rdma = true,
	.idle_owner = "mlx4_ib",
	.idle_qp_types = WORDS("SMI", "GSI", "UD", "DRIVER"),
	.unknown_memory = "mlx4 has no counter for its ICM",
	.collect_function = collect_function,
	.tables = { "mlx4's ICM tables", "icm", .walker = WALKER(mlx4_walker) },
	.properties = properties,
	.find_on_function = find_unfair_scan,
};
