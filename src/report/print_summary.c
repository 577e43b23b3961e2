// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The report's last lines: how much is held, how much can come back, and by which command. */
#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "common/table.h"
#include "report/print.h"

#define HELD "Held:          "
#define BACK "Can come back: "
#define MORE "               "

static void name_methods(struct buffer *text, const struct machine *machine)
{
	AUTO_BUFFER struct buffer names = { 0 };
	bool used[METHOD_MEASURED + 1] = { 0 };

	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function) && function->memory.best.bytes.known)
			used[function->memory.best.method] = true;
	for (enum method method = 0; method <= METHOD_MEASURED; method++)
		if (used[method])
			buffer_join(&names, ", ", "%s", method_name(method));
	buffer_puts(text, buffer_text(&names));
}

static const char *first_reason(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function) && !function->memory.best.bytes.known &&
		    !function_is_parked_whole(function))
			return function->memory.best.bytes.note;
	return NULL;
}

static void describe_known(struct buffer *text, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;
	struct fact page_size = machine->system.page_size;

	buffer_printf(text, "%s%s in %zu function%s (", totals->lower_bound ? "at least " : "",
		      format_bytes(totals->known_bytes).text, totals->known_functions,
		      plural(totals->known_functions));
	name_methods(text, machine);
	/* Beyond 4 KiB, a host page may hold more than the driver counts. */
	if (totals->lower_bound && page_size.value > 4 * KIB)
		buffer_printf(text, ", on %.0f KiB pages", (double)page_size.value / KIB);
	else if (totals->lower_bound && !page_size.known)
		buffer_puts(text, ", page size unknown");
	buffer_puts(text, ").");
}

static void describe_unknown(struct buffer *text, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;
	size_t unknown = totals->unknown_functions - totals->estimated_functions;
	struct arena arena = { 0 };

	if (totals->estimated_functions)
		buffer_join(
			text, " ", "%s%s in %zu function%s.", text->size ? "Also " : "",
			describe_memory(&arena, &(struct reading){ METHOD_ESTIMATE,
								   .low = totals->estimate_low,
								   .high = totals->estimate_high }),
			totals->estimated_functions, plural(totals->estimated_functions));
	if (unknown)
		buffer_join(text, " ", "%snknown in %zu function%s (%s).", text->size ? "U" : "u",
			    unknown, plural(unknown), first_reason(machine) ?: "no method");
	arena_release(&arena);
}

static void render_held(FILE *out, const struct machine *machine)
{
	size_t tableless = machine->totals.tableless_functions;
	struct fact unexplained = machine->system.unexplained_bytes;
	AUTO_BUFFER struct buffer text = { 0 };

	if (machine->totals.known_functions)
		describe_known(&text, machine);
	describe_unknown(&text, machine);
	print_wrapped(out, HELD, "%s", text.size ? text.data : "nothing: all is parked.");
	if (tableless)
		print_wrapped(out, MORE, "No RDMA tables are held for %zu function%s.", tableless,
			      plural(tableless));
	if (unexplained.known)
		print_wrapped(out, MORE, "/proc/meminfo cannot explain %s of this host's %s.",
			      format_bytes(unexplained.value).text,
			      format_bytes(machine->system.total_bytes.value).text);
	else if (!machine->system.reconstruction)
		print_wrapped(out, MORE, "What /proc/meminfo cannot explain is unknown (%s).",
			      unexplained.note);
}

static void render_reclaimable(FILE *out, const char *lead, const struct reclaimable *reclaimable,
			       const char *from)
{
	size_t count = reclaimable->functions.count;
	AUTO_BUFFER struct buffer amount = { 0 };
	struct arena arena = { 0 };

	if (reclaimable->estimate.method)
		buffer_puts(&amount, describe_memory(&arena, &reclaimable->estimate));
	else if (!reclaimable->known_bytes)
		buffer_puts(&amount, "an unknown amount");
	else
		buffer_printf(&amount, "%s%s", reclaimable->lower_bound ? "at least " : "",
			      format_bytes(reclaimable->known_bytes).text);
	print_wrapped(out, lead, "%s from %s%zu %s function%s:", amount.data, from, count,
		      *from ? "busy" : "idle", plural(count));
	print_command(out, MORE "  ", reclaimable->command);
	arena_release(&arena);
}

static const char *why_nothing(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function) &&
		    (function->use.function == VERDICT_UNKNOWN ||
		     function->use.rdma == VERDICT_UNKNOWN))
			return "unknown, as not all users can be seen.";
	return "nothing that 'rdmacost reclaim' would suggest.";
}

void render_summary(FILE *out, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;

	fputc('\n', out);
	render_held(out, machine);
	if (totals->idle.command)
		render_reclaimable(out, BACK, &totals->idle, "");
	/* Beside a sure saving, one of unknown size is left to the findings. */
	if (totals->unused_rdma.command &&
	    (!totals->idle.command || totals->unused_rdma.known_bytes))
		render_reclaimable(out, totals->idle.command ? MORE : BACK, &totals->unused_rdma,
				   "the unused RDMA of ");
	if (!totals->idle.command && !totals->unused_rdma.command)
		print_wrapped(out, BACK, "%s", why_nothing(machine));
}
