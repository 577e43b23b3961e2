// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/assess/assess.h"
#include "machine/model/policy.h"

#define MEANWHILE "Until then no function is advised for parking, and reclaim refuses them all."

static void find_kept_but_parked(struct machine *machine, const struct function *function)
{
	struct finding *finding =
		add_finding(machine, function, "kept-but-parked", SEVERITY_WARNING,
			    "It is parked, though %s.", function->kept_reason);

	finding->fix = "Bring it back:";
	finding->command = arena_printf(&machine->arena, "rdmacost restore %s", function->pci);
}

void find_policy(struct machine *machine)
{
	struct policy *policy = machine->policy;

	if (!policy)
		return;
	if (policy->error)
		add_finding(machine, NULL, "policy-error", SEVERITY_WARNING, "%s.", policy->error)
			->fix = "Repair the file. " MEANWHILE;
	if (policy->unmatched)
		add_finding(machine, NULL, "policy-unmatched", SEVERITY_WARNING,
			    "%s. It may be missing, or any of these under another name.",
			    policy->unmatched)
			->fix = "Correct the line, or keep it by its driver. " MEANWHILE;
	array_for_each_pointer(function, &machine->functions)
		if (function->kept == TRUTH_YES && function->parked &&
		    machine_shows(machine, function))
			find_kept_but_parked(machine, function);
	policy->ignored_findings.count = 0;
	policy_ignore(machine, &policy->ignored);
}
