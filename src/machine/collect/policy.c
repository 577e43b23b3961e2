// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads the site's policy, and marks the functions whose RDMA it keeps. */
#include "machine/model/policy.h"

#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collect.h"
#include "machine/collect/collector.h"
#include "machine/drivers/drivers.h"

/* Such as one into a shared folder that is not mounted. */
static bool leads_nowhere(struct collector *collector)
{
	AUTO_FREE char *file_target = NULL;
	AUTO_FREE char *folder_target = NULL;
	AUTO_LISTING struct listing names = { 0 };

	return !collector_link(collector, &file_target, POLICY_PATH) ||
	       (!collector_link(collector, &folder_target, ETC_FOLDER) &&
		!collector_listing(collector, &names, ETC_FOLDER));
}

static void read_policy(struct collector *collector, struct policy *policy)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int err = collector_read_bytes(collector, &text, POLICY_PATH);
	const char *fault = NULL;
	struct error error;

	if (err == -ENOENT && leads_nowhere(collector))
		fault = "a link that leads nowhere";
	else if (err && err != -ENOENT && err != -ENOTDIR &&
		 (err != -ENODATA || host_is_live(collector->host)))
		fault = collector_failure(collector, err);
	else if (!err && policy_parse(collector->arena, &text, policy, &error))
		fault = error.text;
	if (fault)
		policy->error = arena_printf(collector->arena, POLICY_PATH ": %s", fault);
}

static void keep(struct function *function, const char *reason)
{
	function->kept = TRUTH_YES;
	function->kept_reason = function->kept_reason ?: reason;
}

static bool answers_to(const struct function *function, const struct keep_rule *rule)
{
	if (rule->device)
		return strings_have(&function->parked_names, rule->device);
	return !rule->driver || function_has_driver(function, rule->driver) ||
	       streq(rdma_module_of(function->parked_driver), rdma_module_of(rule->driver)) ||
	       streq(function->parked_driver, rule->driver);
}

static void apply_rule(struct collector *collector, const struct keep_rule *rule)
{
	struct machine *machine = collector->machine;
	struct function *named = rule->device ? machine_find(machine, rule->device) : NULL;
	const char *reason = arena_printf(collector->arena,
					  "line %zu of " POLICY_PATH " keeps its RDMA", rule->line);
	/* A known driver that this host lacks is no typo, and no driver is ever renamed. */
	bool matches = !rule->device && (!rule->driver || rdma_module_of(rule->driver));

	array_for_each_pointer(function, &machine->functions) {
		if (function != named && !answers_to(function, rule))
			continue;
		keep(function, reason);
		matches = true;
	}
	if (!matches && !machine->policy->unmatched)
		machine->policy->unmatched = arena_printf(
			collector->arena, POLICY_PATH ": line %zu: no RDMA function %s '%s'",
			rule->line, rule->device ? "is called" : "has the driver",
			rule->device ?: rule->driver);
}

static bool shares_a_device(const struct function *function)
{
	array_for_each(tie, &function->ties)
		if (tie->id == EVIDENCE_LAG || tie->id == EVIDENCE_MULTIPORT ||
		    tie->id == EVIDENCE_SOCKET_DIRECT)
			return true;
	return false;
}

static const char *needed_by(struct machine *machine, const struct function *function)
{
	return arena_printf(&machine->arena, POLICY_PATH " keeps the RDMA of %s, which may need it",
			    function->name);
}

/* The guards for these ties can be waived, and the policy cannot. A tie does not name its peer. */
static void keep_what_they_need(struct machine *machine)
{
	const char *shared = NULL;

	array_for_each_pointer(function, &machine->functions)
		if (function->kept_reason && function->parent)
			keep(function->parent, needed_by(machine, function));
	array_for_each_pointer(function, &machine->functions)
		if (!shared && function->kept_reason && shares_a_device(function))
			shared = needed_by(machine, function);
	array_for_each_pointer(function, &machine->functions)
		if (shared && shares_a_device(function))
			keep(function, shared);
}

bool policy_word_names_something(const void *context, const char *word)
{
	const struct machine *machine = context;
	struct keep_rule rule = { .driver = after_text(word, "driver=") };

	rule.device = rule.driver ? NULL : word;
	array_for_each_pointer(function, &machine->functions)
		if (answers_to(function, &rule))
			return true;
	if (rule.driver)
		return rdma_module_of(rule.driver);
	return streq_any(word, "all", "1") || finding_exists(word) || is_pci_address(word) ||
	       machine_find(machine, word);
}

void collect_policy(struct collector *collector)
{
	/* A failure here hides no user. It bars every change by itself. */
	WITH_STAKES(collector, STAKES_NONE);
	struct machine *machine = collector->machine;
	const char *fault;

	machine->policy = arena_new(collector->arena, struct policy);
	read_policy(collector, machine->policy);
	array_for_each(rule, &machine->policy->keeps)
		apply_rule(collector, rule);
	keep_what_they_need(machine);
	fault = policy_fault(machine->policy);
	array_for_each_pointer(function, &machine->functions) {
		if (function->kept_reason)
			continue;
		function->kept = fault ? TRUTH_UNKNOWN : TRUTH_NO;
		function->kept_reason = fault;
	}
}
