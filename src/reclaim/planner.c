// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/planner.h"

#include "base/text.h"
#include "base/words.h"
#include "machine/model/policy.h"

struct step *plan_add_step(struct plan *plan, const struct function *function, enum parked action)
{
	struct step *step = array_push(&plan->arena, &plan->steps);

	step->name = arena_strdup(&plan->arena, function->name);
	step->pci = arena_strdup(&plan->arena, function->pci);
	step->action = action;
	return step;
}

static bool is_candidate(const struct machine *machine, const struct function *function,
			 const struct plan_options *options)
{
	bool has_rdma = function_has_hardware_rdma(function) || function_rdma_aux(function);

	if (machine->has_selection)
		return function->selected;
	if (!function->pci || (options->driver && !function_has_driver(function, options->driver)))
		return false;
	if (function->parked)
		return function->parked == options->action;
	/* As in the boot rule for a driver: an idle VF may be waiting for a tenant. */
	if (options->action == PARKED_RDMA_ONLY)
		return has_rdma && (function->kind != FUNCTION_VIRTUAL ||
				    strings_have(&options->allowed, GUARD_VIRTUAL_FUNCTION));
	return function->driver && (has_rdma || function_offers_rdma(function));
}

static void defer_live_guards(struct plan *plan, enum parked action)
{
	plan_defer(plan, GUARD_ROOT, "whether the run is made as root");
	plan_defer(plan, evidence_name(EVIDENCE_RDMA_PROCESS),
		   "programs that have begun to use RDMA since the capture");
	plan_defer(plan, evidence_name(EVIDENCE_RDMA_KERNEL_USER),
		   "storage and other kernel users that have connected since");
	if (action != PARKED_FUNCTION)
		return;
	plan_defer(plan, GUARD_LINK_FLAP,
		   "a link that comes or goes while it is watched (--window)");
	plan_defer(plan, evidence_name(EVIDENCE_NAMESPACE), "use from other network namespaces");
}

void plan_make(struct plan *plan, const struct machine *machine, const struct plan_options *options)
{
	plan->all_or_nothing = machine->has_selection || options->action == PARKED_RDMA_ONLY;
	array_for_each_pointer(function, &machine->functions) {
		struct step *step;

		if (!is_candidate(machine, function, options))
			continue;
		step = plan_add_step(plan, function, options->action);
		step->named = plan->all_or_nothing;
		step->allowed = options->allowed;
		guard_step(plan, step, machine);
	}
	if (machine->system.reconstruction)
		plan_add_line(plan, &plan->notes, "Reconstruction, not a real capture: %s",
			      machine->system.reconstruction);
	if (policy_fault(machine->policy))
		plan_refuse(plan, GUARD_POLICY, POLICY_ADVICE, "%s", policy_fault(machine->policy));
	if (!machine->system.live)
		defer_live_guards(plan, options->action);
	else if (machine->system.root != TRUTH_YES)
		plan_refuse(plan, GUARD_ROOT, "Run it with sudo.",
			    "only root can see every user of a device, and unbind it");
	if (options->action == PARKED_FUNCTION && plan_can_run(plan))
		plan_add_line(
			plan, &plan->notes,
			"A BMC or another host may share a port. That cannot be seen from here.");
}
