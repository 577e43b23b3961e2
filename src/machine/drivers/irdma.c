// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/irdma_estimate.h"
#include "machine/drivers/vendor.h"

enum {
	HAS_LIMITS_SEL,
};

static const struct property properties[] = {
	[HAS_LIMITS_SEL] = { "irdma_has_limits_sel", PROPERTY_TRUTH,
			     "can irdma's tables be sized, as in Intel's own build?",
			     "irdma has limits_sel: %s", .of_host = true },
	{ 0 },
};

static const struct kept_path redaction[] = { { "/sys/module/irdma/parameters/*limits_sel" },
					      { 0 } };

static void collect_host(struct collector *collector)
{
	AUTO_LISTING struct listing parameters = { 0 };

	if (collector_listing(collector, &parameters, "/sys/module/irdma/parameters"))
		property_set(collector->arena, &properties[HAS_LIMITS_SEL],
			     &collector->machine->system,
			     fact_known(listing_has(&parameters, "limits_sel"), NULL));
}

/* All E825-C functions of a machine share one clock. Other cards are told apart by their slot. */
static bool share_a_clock(const struct function *a, const struct function *b)
{
	enum {
		E825C_FIRST = 0x579c,
		E825C_LAST = 0x579f,
	};

	if (a->device_id.value >= E825C_FIRST && a->device_id.value <= E825C_LAST)
		return !b->device_id.known ||
		       (b->device_id.value >= E825C_FIRST && b->device_id.value <= E825C_LAST);
	return a->pci && b->pci && !strncmp(a->pci, b->pci, strcspn(a->pci, ".") + 1);
}

/* Its siblings keep a pointer to it, which nothing clears when it is unbound. */
static void tie_clock_owner(struct collector *collector, struct function *owner)
{
	array_for_each_pointer(sibling, &collector->machine->functions) {
		if (sibling == owner || !streq(sibling->driver, "ice") ||
		    !share_a_clock(owner, sibling))
			continue;
		collector_add_tie(collector, owner, EVIDENCE_CLOCK_OWNER, VERDICT_BUSY,
				  "it owns the card's clock, which ice uses for %s too",
				  sibling->name);
		return;
	}
}

static void collect_function(struct collector *collector, struct function *function)
{
	if (streq(function->driver, "ice") && function->has_ptp_clock)
		tie_clock_owner(collector, function);
	/* Guests' objects do not show here. Linux's own irdma serves no VF. */
	if (fact_positive(function->vf_count) && function_rdma_aux(function) &&
	    function->rdma_in_tree != TRUTH_YES)
		collector_add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_UNKNOWN,
				  "this irdma may serve the RDMA of its VFs");
}

static void find_blocked_channels(struct machine *machine, const struct function *function)
{
	struct finding *finding;

	/* Of irdma's hosts, only Linux's own ice makes this check. Intel's replugs irdma instead.
	 */
	if (!streq(function->driver, "ice") || function->driver_in_tree != TRUTH_YES ||
	    !function_rdma_aux(function) || !function->pci)
		return;
	finding = add_finding(machine, function, "irdma-blocks-channels", SEVERITY_INFO,
			      "While irdma is bound, ice refuses 'ethtool -L' as busy.");
	if (function->kept_reason)
		return;
	finding->fix = "To change the channels, drop RDMA first and restore it afterwards:";
	finding->command =
		arena_printf(&machine->arena, "rdmacost reclaim --rdma-only %s", function->pci);
}

static const char *unused_rdma_fix(const struct machine *machine)
{
	if (!fact_positive(property_get(&properties[HAS_LIMITS_SEL], &machine->system).fact))
		return NULL;
	return "If jobs need a little RDMA, lower this build's limits_sel (gen1_limits_sel on X722) and reload irdma. If none will, drop RDMA and keep Ethernet:";
}

extern const struct walker irdma_walker;

const struct nic_driver irdma_driver = {
	.family = "irdma",
	.pci_drivers = WORDS("i40e", "ice", "idpf"),
	.rdma_module = "irdma",
	.listed_without_rdma = true,
	.unknown_memory = "irdma has no counter for its context tables",
	.collect_host = collect_host,
	.collect_function = collect_function,
	.tables = { "irdma's HMC tables", "hmc", true, WALKER(irdma_walker) },
	.properties = properties,
	.redaction = redaction,
	.estimate = irdma_estimate,
	.find_on_function = find_blocked_channels,
	.unused_rdma_fix = unused_rdma_fix,
};
