// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/assess/assess.h"

#include "base/text.h"

void add_evidence(struct machine *machine, struct function *function, enum evidence_id id,
		  enum verdict verdict, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
	struct use *use = &function->use;

	*array_push(&machine->arena, &use->evidence) =
		(struct evidence){ id, verdict, arena_strdup(&machine->arena, text) };
	if (verdict > use->function)
		use->function = verdict;
	if (verdict > use->rdma && evidence_concerns_rdma(id))
		use->rdma = verdict;
}

struct finding *add_finding(struct machine *machine, const struct function *function,
			    const char *id, enum severity severity, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
	struct finding *finding = array_push(&machine->arena, &machine->findings);

	*finding = (struct finding){ id, severity, function, arena_strdup(&machine->arena, text) };
	return finding;
}

static void find_blocked_reads(struct machine *machine)
{
	array_for_each(gap, &machine->gaps) {
		if (!gap->blocked)
			continue;
		add_finding(machine, NULL, "read-blocked", SEVERITY_WARNING,
			    "Reading %s blocked, so a driver may be stuck.", gap->source)
			->fix = "Look for hung tasks in the kernel's log.";
		return;
	}
}

static void find_driver_faults(struct machine *machine)
{
	CLEANUP(map_release) struct map asked = { 0 };

	array_for_each_pointer(function, &machine->functions) {
		const struct nic_driver *nic = function->nic;

		if (nic && nic->find_on_function)
			nic->find_on_function(machine, function);
		if (nic && nic->find_on_host && !map_get(&asked, nic->family)) {
			map_put(&asked, nic->family, function);
			nic->find_on_host(machine);
		}
	}
	array_for_each_pointer(nic, &machine->absent_drivers)
		nic->find_absent(machine);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (a->severity != b->severity)
		return a->severity > b->severity ? -1 : 1;
	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return strcmp(a->id, b->id) ?:
		       strcmp(a->function ? a->function->name : "", b->function ? b->function->name : "") ?:
		       strcmp(a->text, b->text);
}

static void drop_unselected_findings(struct machine *machine)
{
	size_t kept = 0;

	array_for_each(finding, &machine->findings)
		if (!finding->function || machine_shows(machine, finding->function))
			machine->findings.items[kept++] = *finding;
	machine->findings.count = kept;
}

void assess_selection(struct machine *machine)
{
	machine->has_selection = false;
	array_for_each_pointer(function, &machine->functions)
		machine->has_selection |= function->selected;
	machine->findings.count = 0;
	find_unused(machine);
	find_driver_faults(machine);
	find_cma(machine);
	find_limits(machine);
	find_rings(machine);
	find_blocked_reads(machine);
	find_iommu(machine);
	drop_unselected_findings(machine);
	find_policy(machine);
	array_sort(&machine->findings, compare_findings);
	assess_totals(machine);
}

void assess_use(struct machine *machine, struct function *function)
{
	function->use = (struct use){ 0 };
	array_for_each(tie, &function->ties)
		add_evidence(machine, function, tie->id, tie->verdict, "%s", tie->text);
	if (function->unbinding)
		add_evidence(
			machine, function, EVIDENCE_RDMA_UNBINDING, VERDICT_UNKNOWN,
			"its driver has not returned from an unbind, and may still hold its memory");
	else
		assess_rdma_use(machine, function);
	if (function->unbinding != PARKED_FUNCTION)
		assess_function_use(machine, function);
}

void assess(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		assess_use(machine, function);
		assess_memory(machine, function);
	}
	assess_cgroups(machine);
	assess_selection(machine);
}
