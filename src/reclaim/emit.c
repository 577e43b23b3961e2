// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/emit.h"

#include <errno.h>

#include "base/text.h"
#include "machine/collect/collect.h"
#include "machine/drivers/drivers.h"
#include "reclaim/persist.h"
#include "reclaim/store.h"

int emit_steps(struct plan *plan, const char *root, uint64_t link_wait_ms, struct error *error)
{
	struct parkings entries;
	int err = state_load(&plan->arena, root, STATE_PARKED, &entries, error);

	if (err)
		return err;
	array_for_each(step, &plan->steps) {
		if (step->result != RESULT_PLANNED)
			continue;
		if (step->already_parked)
			return error_set(error, -EINVAL,
					 "%s is parked, which hides its identity: restore it first",
					 step->name);
		if (!is_driver_name(step->before->driver) || !step->before->vendor_id)
			return error_set(error, -EINVAL,
					 "the driver or the PCI ids of %s are not known",
					 step->name);
	}
	persist_add_steps(plan, RESULT_PLANNED, link_wait_ms, &entries);
	return persist_write(plan, root, &entries, error);
}

static struct policy image_policy(struct plan *plan, const char *root)
{
	struct policy policy;
	struct error error;

	if (policy_load(&plan->arena, root, &policy, &error))
		return (struct policy){ .error = arena_strdup(&plan->arena, error.text) };
	return policy;
}

/*
 * What it has against taking that module's RDMA away, or NULL. An image names no functions, so any
 * rule but one for another driver may be about this module.
 */
static const char *policy_objection(struct plan *plan, const struct policy *policy,
				    const char *root, const char *module)
{
	if (policy_fault(policy))
		return policy_fault(policy);
	array_for_each(rule, &policy->keeps)
		if (streq(rdma_module_of(rule->driver) ?: module, module))
			return arena_printf(&plan->arena,
					    "line %zu of %s" POLICY_PATH
					    " keeps RDMA that may need %s",
					    rule->line, root, module);
	return NULL;
}

int emit_rule(struct plan *plan, const char *root, const struct plan_options *options,
	      uint64_t link_wait_ms, struct error *error)
{
	struct parking rule = {
		.action = options->action,
		.driver = options->driver,
		.allowed = options->allowed,
		.link_wait_ms = options->action == PARKED_FUNCTION ? link_wait_ms : 0,
	};
	struct policy policy = image_policy(plan, root);
	const char *objection =
		policy_objection(plan, &policy, root, rdma_module_of(rule.driver) ?: rule.driver);
	struct parkings entries;
	int err = state_load(&plan->arena, root, STATE_PARKED, &entries, error);

	if (err)
		return err;
	if (objection)
		plan_add_line(plan, &plan->notes, "Warning: the boot run may refuse: %s.",
			      objection);
	persist_add(&plan->arena, &entries, &rule);
	plan_add_line(plan, &plan->notes,
		      "The guards run at each boot, on each physical function of %s.", rule.driver);
	if (!rdma_module_of(rule.driver))
		plan_add_line(
			plan, &plan->notes,
			"Warning: '%s' is not a driver that rdmacost knows. If it is misspelt, the rule matches nothing.",
			rule.driver);
	return persist_write(plan, root, &entries, error);
}

static bool policy_bars_blacklist(struct plan *plan, const struct policy *policy, const char *root,
				  const char *module)
{
	const char *objection = policy_objection(plan, policy, root, module);

	if (objection)
		plan_refuse(plan, GUARD_POLICY, policy_fault(policy) ? POLICY_ADVICE : KEPT_ADVICE,
			    "%s", objection);
	return objection;
}

int emit_blacklist(struct plan *plan, const char *root, const char *driver,
		   const struct machine *model, struct error *error)
{
	/* Never the Ethernet driver, which is what an operator is likely to name. */
	const char *module = rdma_module_of(driver);
	struct policy policy = image_policy(plan, root);

	if (!module)
		return error_set(
			error, -EINVAL,
			"the RDMA module of '%s' is not known, and it may be an Ethernet driver: name the RDMA module, or leave out --blacklist",
			driver);
	if (policy_bars_blacklist(plan, &policy, root, module) ||
	    (model && policy_bars_blacklist(plan, model->policy, "the capture's ", module)))
		return 0;
	plan_add_line(plan, &plan->notes,
		      "A blacklist has no guards: it takes %s from every function of the machine.",
		      module);
	return persist_blacklist(plan, root, module, error);
}
