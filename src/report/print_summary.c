// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The report's last lines: how much is held, how much can come back, and by which command. */
#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "common/table.h"
#include "report/print.h"

#define HELD "Held:          "
#define BACK "Can come back: "
#define SAVED "Parking saves: "
#define HOST "Host memory:   "
#define MORE "               "

enum {
	MOST_COMMANDS = 4,
};

static void name_methods(struct buffer *text, const struct machine *machine)
{
	AUTO_BUFFER struct buffer names = { 0 };
	bool used[METHOD_MEASURED + 1] = { 0 };

	array_for_each_pointer(function, &machine->functions) {
		const struct memory *memory = &function->memory;

		if (memory_is_in_shared_total(memory))
			used[METHOD_IOMMU_TABLE] = true;
		else if (machine_shows(machine, function) && memory->best.bytes.known)
			used[memory->best.method] = true;
	}
	for (enum method method = 0; method <= METHOD_MEASURED; method++)
		if (used[method])
			buffer_join(&names, ", ", "%s", method_name(method));
	buffer_puts(text, buffer_text(&names));
}

static const char *first_reason(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function) && !function->memory.best.bytes.known &&
		    !function_is_parked_whole(function) &&
		    !memory_is_in_shared_total(&function->memory))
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

static void render_unexplained(FILE *out, const struct machine *machine)
{
	struct fact unexplained = machine->system.unexplained_bytes;
	struct fact explained = machine->totals.explained_bytes;
	AUTO_BUFFER struct buffer share = { 0 };

	if (fact_positive(explained) && explained.value == unexplained.value)
		buffer_puts(&share, " These NICs account for all of that.");
	else if (fact_positive(explained))
		buffer_printf(&share, " These NICs account for %s of that, which leaves %s.",
			      format_bytes(explained.value).text,
			      format_bytes(unexplained.value - explained.value).text);
	if (unexplained.known)
		print_wrapped(out, MORE, "/proc/meminfo cannot explain %s of this host's %s.%s",
			      format_bytes(unexplained.value).text,
			      format_bytes(machine->system.total_bytes.value).text,
			      buffer_text(&share));
	else if (!machine->system.reconstruction)
		print_wrapped(out, MORE, "What /proc/meminfo cannot explain is unknown (%s).",
			      unexplained.note);
}

static void render_held(FILE *out, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;
	size_t tableless = totals->tableless_functions;
	AUTO_BUFFER struct buffer text = { 0 };

	if (totals->known_functions)
		describe_known(&text, machine);
	describe_unknown(&text, machine);
	print_wrapped(out, HELD, "%s", text.size ? text.data : "nothing: all is parked.");
	if (tableless)
		print_wrapped(out, MORE, "No RDMA tables are held for %zu function%s.", tableless,
			      plural(tableless));
	render_unexplained(out, machine);
	if (totals->saving_functions)
		print_wrapped(out, SAVED, "%s%s in %zu function%s.",
			      totals->saves_more ? "at least " : "",
			      format_bytes(totals->saved_bytes).text, totals->saving_functions,
			      plural(totals->saving_functions));
}

static void join_share(const char *name, uint64_t bytes, void *text)
{
	if (bytes)
		buffer_join(text, ", ", "%s %s", name, format_bytes(bytes).text);
}

static void render_account(FILE *out, const struct machine *machine)
{
	AUTO_BUFFER struct buffer text = { 0 };

	account_for_each(machine, join_share, &text);
	if (text.size)
		print_wrapped(out, HOST, "%s.", text.data);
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

/* One way to get memory back: a run of reclaim, or the fixes of all findings that say the same. */
struct way {
	uint64_t bytes;
	size_t order;
	const struct reclaimable *reclaimable;
	const struct finding *finding;
};

struct ways {
	struct way *items;
	size_t count;
};

static void add_reclaimable(struct ways *ways, const struct reclaimable *reclaimable)
{
	size_t order = ways->count;

	*array_push(NULL, ways) =
		(struct way){ reclaimable->known_bytes ?: reclaimable->estimate.low.value, order,
			      reclaimable };
}

static void add_fix(struct ways *ways, const struct finding *finding)
{
	size_t order = ways->count;

	array_for_each(way, ways) {
		if (way->finding && streq(way->finding->comes_back, finding->comes_back)) {
			way->bytes = add_saturating(way->bytes, finding->bytes);
			return;
		}
	}
	*array_push(NULL, ways) = (struct way){ finding->bytes, order, .finding = finding };
}

static int compare_ways(const void *left, const void *right)
{
	const struct way *a = left, *b = right;

	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static void render_fixes(FILE *out, const char *lead, const struct machine *machine,
			 const struct way *way)
{
	size_t count = 0;

	print_wrapped(out, lead, "%s %s %s%s", way->finding->at_most ? "up to" : "at least",
		      format_bytes(way->bytes).text, way->finding->comes_back,
		      way->finding->command ? ":" : ".");
	array_for_each(finding, &machine->findings)
		if (streq(finding->comes_back, way->finding->comes_back) && finding->command &&
		    count++ < MOST_COMMANDS)
			print_command(out, MORE "  ", finding->command);
	if (count > MOST_COMMANDS)
		print_line(out, MORE "  and %zu more: see -v", count - MOST_COMMANDS);
}

static void render_ways(FILE *out, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;
	struct ways ways = { 0 };

	if (totals->idle.command)
		add_reclaimable(&ways, &totals->idle);
	array_for_each(finding, &machine->findings)
		if (finding->comes_back)
			add_fix(&ways, finding);
	/* Beside a sure saving, one of unknown size is left to the findings. */
	if (totals->unused_rdma.command &&
	    (!ways.count || totals->unused_rdma.known_bytes || totals->unused_rdma.estimate.method))
		add_reclaimable(&ways, &totals->unused_rdma);
	array_sort(&ways, compare_ways);
	array_for_each(way, &ways) {
		const char *lead = way == ways.items ? BACK : MORE;

		if (way->finding)
			render_fixes(out, lead, machine, way);
		else
			render_reclaimable(
				out, lead, way->reclaimable,
				way->reclaimable == &totals->idle ? "" : "the unused RDMA of ");
	}
	if (!ways.count)
		print_wrapped(out, BACK, "%s", why_nothing(machine));
	free(ways.items);
}

void render_summary(FILE *out, const struct machine *machine, bool verbose)
{
	fputc('\n', out);
	if (verbose)
		render_account(out, machine);
	render_held(out, machine);
	render_ways(out, machine);
}
