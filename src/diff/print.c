// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "diff/print.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "common/table.h"

enum {
	MOST_GROUPS = 20,
	MOST_DIFFERENCES = 12,
	MOST_USUAL_HOSTS = 3,
};

struct page {
	FILE *out;
	bool all;
	bool cut; /* something was left out */
	struct arena arena;
};

static size_t shown_of(struct page *page, size_t count, size_t most)
{
	page->cut |= !page->all && count > most;
	return page->all ? count : MIN(count, most);
}

static const char *counted(struct page *page, uint64_t count, const char *noun)
{
	return arena_printf(&page->arena, "%" PRIu64 " %s%s", count, noun, plural(count));
}

static const char *describe_trait(struct page *page, const struct trait *trait,
				  const struct trait *other)
{
	struct figure bytes = format_bytes(trait->bytes.value);

	if (!trait->bytes.known)
		return trait->text ?: "unknown";
	if (other->bytes.value != trait->bytes.value &&
	    streq(bytes.text, format_bytes(other->bytes.value).text))
		return arena_printf(&page->arena, "%" PRIu64 " B (%s)", trait->bytes.value,
				    trait->text);
	return arena_printf(&page->arena, "%s (%s)", bytes.text, trait->text);
}

static void print_differences(struct page *page, const struct differences *differences, size_t most,
			      const char *expected, const char *actual)
{
	AUTO_TABLE struct libscols_table *table = table_new(page->out);
	size_t shown = shown_of(page, differences->count, most);

	table_column(table, "WHERE", 0);
	table_column(table, "WHAT", 0);
	table_column(table, expected, 0);
	table_column(table, actual, 0);
	for (size_t i = 0; i < shown; i++) {
		const struct difference *difference = &differences->items[i];
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", difference->function ?: "host");
		table_cell(row, 1, "%s", difference->actual.field);
		table_cell(row, 2, "%s",
			   describe_trait(page, &difference->expected, &difference->actual));
		table_cell(row, 3, "%s",
			   describe_trait(page, &difference->actual, &difference->expected));
	}
	table_print(table);
	if (shown < differences->count)
		print_line(page->out, "and %zu more", differences->count - shown);
}

static const char *describe_methods(struct page *page, unsigned int methods)
{
	AUTO_BUFFER struct buffer names = { 0 };

	for (enum method method = METHOD_COUNTER; method <= METHOD_MEASURED; method++)
		if (methods & 1U << method)
			buffer_join(&names, ", ", "%s", method_name(method));
	return names.size ? arena_printf(&page->arena, " (%s)", names.data) : "";
}

/* `amount` is the known bytes in words. */
static const char *describe_holding(struct page *page, const struct fleet_totals *totals,
				    const char *amount)
{
	struct reading estimate = { METHOD_ESTIMATE, .low = totals->estimate_low,
				    .high = totals->estimate_high };
	uint64_t unknown = totals->unknown_functions;
	AUTO_BUFFER struct buffer text = { 0 };

	if (totals->known_functions)
		buffer_printf(&text, "%s%s%s in %s", totals->lower_bound ? "at least " : "", amount,
			      describe_methods(page, totals->methods),
			      counted(page, totals->known_functions, "function"));
	if (totals->estimated_functions)
		buffer_join(&text, " and ", "%s in %s", describe_memory(&page->arena, &estimate),
			    counted(page, totals->estimated_functions, "function"));
	if (unknown > totals->estimated_functions)
		buffer_join(&text, " and ", "an unknown amount in %s",
			    counted(page, unknown - totals->estimated_functions, "function"));
	return text.size ? arena_strdup(&page->arena, text.data) : "no bound RDMA function";
}

static const char *describe_totals(struct page *page, const struct fleet_totals *totals)
{
	return describe_holding(page, totals, format_bytes(totals->known_bytes).text);
}

static void print_host(struct page *page, const char *lead, const struct fleet_host *host)
{
	print_wrapped(page->out, lead, "%s: %s has %s.", host->source, host->name ?: "the host",
		      describe_totals(page, &host->totals));
}

/* Bytes that became unknown have not gone, and another method's figure is no change. */
static void print_change(struct page *page, const struct fleet_totals *a,
			 const struct fleet_totals *b)
{
	if (a->known_bytes == b->known_bytes || a->unknown_functions || b->unknown_functions ||
	    (a->methods && b->methods && a->methods != b->methods))
		return;
	print_line(page->out, "B holds %s %s than A%s.",
		   format_bytes(MAX(a->known_bytes, b->known_bytes) -
				MIN(a->known_bytes, b->known_bytes))
			   .text,
		   b->known_bytes > a->known_bytes ? "more" : "less",
		   describe_methods(page, a->methods | b->methods));
}

static void print_pair(struct page *page, const struct fleet *fleet)
{
	const struct fleet_host *a = fleet->hosts.items[0], *b = fleet->hosts.items[1];

	print_host(page, "A  ", a);
	print_host(page, "B  ", b);
	fputc('\n', page->out);
	if (fleet->outliers.count) {
		print_differences(page, &fleet->outliers.items[0].differences, SIZE_MAX, "A", "B");
	} else {
		print_line(
			page->out,
			"They are alike: no setting differs, and no memory or count by more than %g%%.",
			fleet->tolerance_percent);
	}
	print_change(page, &a->totals, &b->totals);
}

static const char *list_sources(struct page *page, const struct group *group)
{
	size_t count = group->hosts.count;
	size_t shown = group->odd ? count : shown_of(page, count, MOST_USUAL_HOSTS);
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < shown; i++)
		buffer_join(&text, " ", "%s", group->hosts.items[i]->source);
	if (shown < count)
		buffer_printf(&text, " and %zu more", count - shown);
	return arena_strdup(&page->arena, buffer_text(&text));
}

static void print_group(struct page *page, const struct group *group)
{
	struct figure least = format_bytes(group->least_bytes);
	struct figure most = format_bytes(group->most_bytes);
	const char *amount = streq(least.text, most.text) ?
				     least.text :
				     arena_printf(&page->arena, "%s to %s", least.text, most.text);

	print_toned(page->out, group->odd ? TONE_WARNING : TONE_STRONG, "Group %zu: %s%s",
		    group->index + 1, counted(page, group->hosts.count, "host"),
		    group->odd ? ", odd" : "");
	fputc('\n', page->out);
	print_wrapped(page->out, "  ", "%s", list_sources(page, group));
	print_wrapped(page->out, "  ", "%s has %s.", group->hosts.count > 1 ? "Each" : "It",
		      describe_holding(page, &group->hosts.items[0]->totals, amount));
	if (group->differences.count)
		print_differences(
			page, &group->differences, MOST_DIFFERENCES,
			arena_printf(&page->arena, "GROUP %zu", group->reference->index + 1),
			arena_printf(&page->arena, "GROUP %zu", group->index + 1));
	fputc('\n', page->out);
}

static void print_reclaimable(struct page *page, const char *command, const char *what,
			      const struct reclaimable_sum *sum)
{
	bool any_known = sum->functions > sum->unknown_functions;

	if (!sum->functions)
		return;
	print_wrapped(page->out, "", "'%s' could get back %s%s%s%s from %s on %s.", command,
		      any_known ? format_bytes(sum->known_bytes).text : "",
		      describe_methods(page, sum->methods),
		      any_known && sum->unknown_functions ? " and " : "",
		      sum->unknown_functions ? "an unknown amount" : "",
		      counted(page, sum->functions, what), counted(page, sum->hosts, "host"));
}

static void print_fleet_totals(struct page *page, const struct fleet *fleet)
{
	const struct fleet_totals *totals = &fleet->totals;

	print_wrapped(page->out, "", "%s in %s, %zu odd. Together they have %s.",
		      counted(page, totals->hosts, "host"),
		      counted(page, fleet->groups.count, "group"), fleet->outliers.count,
		      describe_totals(page, totals));
	print_reclaimable(page, "rdmacost reclaim", "idle function", &totals->idle);
	print_reclaimable(page, "rdmacost reclaim --rdma-only", "Ethernet function",
			  &totals->unused_rdma);
	if (!totals->idle.functions && !totals->unused_rdma.functions)
		print_line(page->out, "No function is known to be idle or to have unused RDMA.");
	if (fleet->repeated_hosts)
		print_wrapped(page->out, "",
			      "The totals count every report, though a host name repeats in %s.",
			      counted(page, fleet->repeated_hosts, "report"));
	if (fleet->skipped.count)
		print_line(page->out, "The totals leave out %s that could not be read.",
			   counted(page, fleet->skipped.count, "file"));
}

static void print_other_groups(struct page *page, const struct fleet *fleet, size_t first)
{
	AUTO_BUFFER struct buffer odd = { 0 };

	array_for_each(outlier, &fleet->outliers)
		if (outlier->host->group->index >= first)
			buffer_join(&odd, " ", "%s", outlier->host->source);
	print_wrapped(page->out, "", "And %s.%s%s",
		      counted(page, fleet->groups.count - first, "more group"),
		      odd.size ? " The odd hosts in them: " : "", buffer_text(&odd));
	fputc('\n', page->out);
}

static void print_groups(struct page *page, const struct fleet *fleet)
{
	size_t shown = shown_of(page, fleet->groups.count, MOST_GROUPS);

	for (size_t i = 0; i < shown; i++)
		print_group(page, fleet->groups.items[i]);
	if (shown < fleet->groups.count)
		print_other_groups(page, fleet, shown);
	print_fleet_totals(page, fleet);
	if (page->cut)
		print_line(page->out, "With --all, no list is cut short.");
}

void render_fleet(FILE *out, const struct fleet *fleet, bool all)
{
	struct page page = { out, all };

	if (fleet->is_pair)
		print_pair(&page, fleet);
	else
		print_groups(&page, fleet);
	arena_release(&page.arena);
}
