// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "report/print.h"

#include <inttypes.h>
#include <time.h>

#include "base/buffer.h"
#include "base/text.h"
#include "common/table.h"

enum {
	MOST_FUNCTIONS_EXPLAINED = 16,
	MOST_EVIDENCE_SHOWN = 3,
};

static void render_heading(FILE *out, const struct system *system, bool saved)
{
	if (system->reconstruction) {
		print_wrapped(out, "", "Reconstruction, not a real capture: %s",
			      system->reconstruction);
		fputc('\n', out);
	} else if (system->container == TRUTH_YES && !system->complete) {
		print_wrapped(out, "", "From a running host's files, mounted in a container.");
		fputc('\n', out);
	} else if (!system->live) {
		print_wrapped(out, "", "From a %s%s%s%s%s.",
			      saved	       ? "saved report" :
			      system->complete ? "snapshot" :
						 "partial capture",
			      system->hostname ? " of " : "", system->hostname ?: "",
			      system->kernel ? ", Linux " : "", system->kernel ?: "");
		fputc('\n', out);
	}
}

/* A process that owns objects has its device file open as well, which would only repeat it. */
static bool is_worth_showing(const struct use *use, const struct evidence *evidence)
{
	if (evidence->id == EVIDENCE_RDMA_OPEN_FILE && use_evidence(use, EVIDENCE_RDMA_PROCESS))
		return false;
	if (evidence->id == EVIDENCE_ROUTE && use_evidence(use, EVIDENCE_ADDRESS))
		return false;
	if (evidence->id == EVIDENCE_CARRIER && use_evidence(use, EVIDENCE_PORT_ACTIVE))
		return false;
	return evidence->verdict == use->function && evidence->id != EVIDENCE_RDMA_NO_USERS;
}

static void explain_saving(struct buffer *text, const struct function *function)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	time_t since = (time_t)function->parked_since.value;
	char date[32];
	struct tm utc;

	if (function->parked_since.known && gmtime_r(&since, &utc) &&
	    strftime(date, sizeof(date), "%F %R UTC", &utc))
		buffer_printf(text, ", since %s", date);
	if (function->saving.bytes.known)
		buffer_printf(text, ", which saves %s", describe_memory(&arena, &function->saving));
}

static void explain_use(FILE *out, const struct function *function)
{
	AUTO_FREE char *lead = xasprintf("  %-12.20s  ", function->name);
	AUTO_BUFFER struct buffer text = { 0 };
	size_t count = 0;

	array_for_each(evidence, &function->use.evidence)
		if (is_worth_showing(&function->use, evidence) && count++ < MOST_EVIDENCE_SHOWN)
			buffer_join(&text, "; ", "%s", evidence->text);
	if (count > MOST_EVIDENCE_SHOWN)
		buffer_printf(&text, "; and %zu more", count - MOST_EVIDENCE_SHOWN);
	if (function->parked && !function->parked_came_back)
		buffer_join(&text, "; ", "%sparked on purpose%s ('rdmacost restore %s' undoes it)",
			    function->parked == PARKED_RDMA_ONLY ? "its RDMA is " : "",
			    function->parked_persistently ? ", across boots" : "", function->name);
	explain_saving(&text, function);
	print_wrapped(out, lead, "%s", text.size ? text.data : "nothing uses it");
}

static void render_users(FILE *out, const struct machine *machine, const struct report_style *style)
{
	size_t count = 0;

	fputc('\n', out);
	print_toned(out, TONE_STRONG, "Use");
	fputc('\n', out);
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function) &&
		    (!report_folds(machine, function, style) ||
		     function->use.rdma == VERDICT_BUSY) &&
		    count++ < MOST_FUNCTIONS_EXPLAINED)
			explain_use(out, function);
	if (count > MOST_FUNCTIONS_EXPLAINED)
		print_line(out, "  and %zu more: see -v", count - MOST_FUNCTIONS_EXPLAINED);
}

static void render_gaps(FILE *out, const struct machine *machine)
{
	uint64_t count = 0;

	if (machine->system.root == TRUTH_NO) {
		fputc('\n', out);
		print_wrapped(out, "",
			      "Without root, much is unknown. Root adds the drivers' memory "
			      "figures, open device files and other network namespaces.");
		if (!machine->system.container_lacks.count)
			return;
	}
	array_for_each(gap, &machine->gaps)
		count += gap->count;
	if (!count)
		return;
	fputc('\n', out);
	print_wrapped(out, "", "Could not read %s (%s)%s.", machine->gaps.items->source,
		      machine->gaps.items->reason, count > 1 ? " and more: see -v" : "");
}

void render_report(FILE *out, const struct machine *machine, const struct report_style *style)
{
	if (style->no_headings) {
		if (machine->functions.count)
			render_function_table(out, machine, style);
		return;
	}
	render_heading(out, &machine->system, style->saved);
	if (machine->functions.count)
		render_function_table(out, machine, style);
	else
		print_wrapped(
			out, "",
			"No RDMA device %s, and no function bound to a driver that offers one.",
			machine->system.live ? "on this host" : "in this capture");
	if (style->verbose)
		render_details(out, machine);
	if (!machine->functions.count) {
		/* The devices may be in a network namespace that the container does not have. */
		if (machine->system.container_lacks.count && !style->verbose)
			render_gaps(out, machine);
		render_findings(out, machine, true);
		render_policy(out, machine, true);
		return;
	}
	if (!style->verbose) {
		render_users(out, machine, style);
		render_gaps(out, machine);
	}
	render_findings(out, machine, style->verbose);
	render_policy(out, machine, style->verbose);
	render_summary(out, machine, style->verbose);
}
