// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"
#include "machine/drivers/drivers.h"

static void collect_module(struct collector *collector)
{
	AUTO_LISTING struct listing parameters = { 0 };

	collector_listing(collector, &parameters, "/sys/module/irdma/parameters");
	collector->machine->system.irdma_has_limits_sel = listing_has(&parameters, "limits_sel");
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
		add_tie(collector, owner, EVIDENCE_CLOCK_OWNER, VERDICT_BUSY,
			"it owns the card's clock, which ice uses for %s too", sibling->name);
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
		add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_UNKNOWN,
			"this irdma may serve the RDMA of its VFs");
}

const struct driver_support irdma_support = {
	.traits = {
		.family = "irdma",
		.pci_drivers = "i40e ice idpf",
		.rdma_module = "irdma",
		.unknown_memory = "irdma has no counter for its context tables",
	},
	.collect_module = collect_module,
	.collect_function = collect_function,
};
