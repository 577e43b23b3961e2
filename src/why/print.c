// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/print.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "common/table.h"
#include "why/cause.h"

enum {
	MOST_PROCESSES = 8,
};

char *why_check(const struct why *why, const struct failure *failure, enum cause cause)
{
	const char *check = cause_info(cause)->check, *pid = strstr(check, "PID");

	if (!pid || !failure->pid || why->method == WHY_LOG ||
	    (kill((pid_t)failure->pid, 0) && errno == ESRCH))
		return xstrdup(check);
	return xasprintf("%.*s%" PRIu64 "%s", (int)(pid - check), check, failure->pid,
			 pid + strlen("PID"));
}

static void print_title(FILE *out, const struct failure *failure)
{
	AUTO_BUFFER struct buffer title = { 0 };

	buffer_printf(&title, "%s failed", failure->verb ?: "A verb");
	if (failure->count > 1)
		buffer_printf(&title, " %" PRIu64 " times", failure->count);
	if (failure->device)
		buffer_printf(&title, " on %s", failure->device);
	if (failure->pid)
		buffer_printf(&title, " in pid %" PRIu64, failure->pid);
	if (errno_name(failure->error))
		buffer_printf(&title, " with %s", errno_name(failure->error));
	else if (failure->error)
		buffer_printf(&title, " with errno %d", failure->error);
	print_toned(out, TONE_STRONG, "%s: ", title.data);
	print_toned(out, failure->cause ? TONE_BAD : TONE_WARNING, "%s",
		    failure->cause ? cause_name(failure->cause) : "cause unknown");
	fputc('\n', out);
}

/* `explained` has a bit for each cause that an earlier failure has spelled out. */
static void print_candidates(FILE *out, const struct why *why, const struct failure *failure,
			     unsigned int *explained)
{
	int rank = 0;

	print_line(out, failure->candidates.count ? "  What fits, likeliest first:" :
						    "  No limit that rdmacost knows of fits that.");
	array_for_each(cause, &failure->candidates) {
		const struct cause_info *info = cause_info(*cause);
		AUTO_FREE char *lead = xasprintf("  %d. ", ++rank);
		AUTO_FREE char *check = why_check(why, failure, *cause);

		if (*explained & CAUSE_BIT(*cause))
			print_wrapped(out, lead, "%s, as above:", info->name);
		else
			print_wrapped(out, lead, "%s: %s. If so, %s:", info->name, info->meaning,
				      info->sign);
		print_command(out, "       ", check);
		*explained |= CAUSE_BIT(*cause);
	}
}

static void print_failures(FILE *out, const struct why *why)
{
	const struct failures *failures = &why->failures;
	unsigned int explained = 0;

	array_for_each(failure, &failures->list) {
		if (failure != failures->list.items)
			fputc('\n', out);
		print_title(out, failure);
		if (failure->text)
			print_wrapped(out, "  ", "%s", failure->text);
		if (failure->fix)
			print_wrapped(out, "  Fix: ", "%s", failure->fix);
		if (!failure->cause)
			print_candidates(out, why, failure, &explained);
	}
	if (!failures->list.count)
		print_line(out, why->method == WHY_LOG ?
					"No line of the log tells of a failed verb." :
				failures->lost_events ? "No verb was seen to fail." :
							"No verb failed in the kernel.");
	if (failures->lost_events)
		print_wrapped(out, "",
			      "%" PRIu64
			      " event%s lost, so failures or their causes may be missing.",
			      failures->lost_events, failures->lost_events > 1 ? "s were" : " was");
}

static struct figure amount(const struct limit *limit, struct fact fact)
{
	struct figure figure = { "?" };

	if (fact.known && fact.value == NO_LIMIT)
		return (struct figure){ "none" };
	if (fact.known && limit->in_bytes)
		return format_bytes(fact.value);
	if (fact.known)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64, fact.value);
	return figure;
}

static char *subject(const struct limit *limit)
{
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_puts(&text, cause_name(limit->cause));
	if (limit->device)
		buffer_join(&text, " ", "%s", limit->device);
	if (limit->resource)
		buffer_join(&text, " ", "%s", limit->resource);
	return buffer_take(&text);
}

static void add_heading(struct libscols_table *table, const struct process *process)
{
	struct libscols_line *row = table_row(table, NULL);

	if (process)
		table_cell(row, 0, "%s (pid %" PRIu64 ")", process->name ?: "a process",
			   process->pid);
	else
		table_cell(row, 0, "The host");
	table_tone(row, 0, TONE_STRONG);
}

static void add_row(struct libscols_table *table, const struct limit *limit)
{
	bool is_free = limit->limit.known && limit->limit.value == NO_LIMIT;
	struct libscols_line *row = table_row(table, NULL);
	struct figure left = amount(limit, limit_left(limit));
	AUTO_FREE char *name = subject(limit);

	table_cell(row, 0, "  %s", name);
	table_cell(row, 1, "%s",
		   is_free && !limit->used.known ? "-" : amount(limit, limit->used).text);
	table_cell(row, 2, "%s", amount(limit, limit->limit).text);
	table_cell(row, 3, "%s", is_free ? "-" : limit->waived ? "waived" : left.text);
	table_cell(row, 4, "%s", limit->used.known && limit->used.note ? limit->used.note : "");
	if (limit->tight)
		table_tone(row, 3, TONE_WARNING);
}

/* Ranks of one job have the same to say, and say it once. */
static bool is_new(struct arena *arena, struct map *said, const char *text)
{
	if (map_get(said, text))
		return false;
	map_put(said, arena_strdup(arena, text), said);
	return true;
}

static void explain(FILE *out, const struct limit *limit, struct arena *arena, struct map *said)
{
	const char *unknown = limit_unknown(limit);
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_FREE char *lead = NULL;

	if (limit->waived && limit->limit.value != NO_LIMIT)
		buffer_join(&text, " ", "CAP_IPC_LOCK lifts the limit.");
	if (limit->origin)
		buffer_join(&text, " ", "The limit of %s comes from %s.",
			    amount(limit, limit->limit).text, limit->origin);
	if (limit->cgroup)
		buffer_join(&text, " ", "The limit%s%s is set on %s.",
			    limit->resource ? " of " : "", limit->resource ?: "", limit->cgroup);
	if (fact_positive(limit->refusals))
		buffer_join(&text, " ", "It has refused %" PRIu64 " time%s.", limit->refusals.value,
			    plural(limit->refusals.value));
	if (unknown)
		buffer_join(&text, " ", "Unknown: %s.", unknown);
	if (limit->fix)
		buffer_join(&text, " ", "%s%s", limit->fix,
			    limit->command ? " For now, as root:" : "");
	lead = xasprintf("%s: ", cause_name(limit->cause));
	if (text.size && is_new(arena, said, arena_printf(arena, "%s%s", lead, text.data))) {
		if (said->count == 1)
			fputc('\n', out);
		print_wrapped(out, lead, "%s", text.data);
	}
	if (limit->command && is_new(arena, said, limit->command))
		print_command(out, "    ", limit->command);
}

/* The limits of one process, or of the host. */
struct owner {
	const struct limit *items;
	size_t count;
	double pressure;
};

static int by_pressure(const void *left, const void *right)
{
	const struct owner *a = left, *b = right;

	if (!a->items->process != !b->items->process)
		return a->items->process ? -1 : 1;
	if (a->pressure != b->pressure)
		return a->pressure > b->pressure ? -1 : 1;
	return (a->items > b->items) - (a->items < b->items);
}

/* Of a device's kinds of object, the fullest stands for all. */
static bool is_dull(const struct owner *owner, const struct limit *limit)
{
	if (limit->cause != CAUSE_DEVICE_LIMIT || limit->tight)
		return false;
	array_for_each(other, owner)
		if (streq(other->device, limit->device) &&
		    (limit_share(other) > limit_share(limit) ||
		     (limit_share(other) == limit_share(limit) && other < limit)))
			return true;
	return false;
}

static void print_limits(FILE *out, const struct headroom *headroom, bool verbose)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	CLEANUP(map_release) struct map said = { 0 };
	AUTO_TABLE struct libscols_table *table = table_new(out);
	ARRAY(const struct limit *) shown = { 0 };
	ARRAY(struct owner) owners = { 0 };
	struct owner *last = NULL;
	size_t processes = 0;

	array_for_each(limit, &headroom->limits) {
		double pressure = limit_share(limit) + (limit->tight ? 2 : 0);

		if (!last || last->items->process != limit->process) {
			last = array_push(&arena, &owners);
			last->items = limit;
		}
		last->count++;
		last->pressure = pressure > last->pressure ? pressure : last->pressure;
	}
	array_sort(&owners, by_pressure);
	table_column(table, "LIMIT", 0);
	table_column(table, "USED", SCOLS_FL_RIGHT);
	table_column(table, "MAX", SCOLS_FL_RIGHT);
	table_column(table, "LEFT", SCOLS_FL_RIGHT);
	table_column(table, "METHOD", 0);
	array_for_each(owner, &owners) {
		if (owner->items->process && ++processes > MOST_PROCESSES && !verbose)
			continue;
		add_heading(table, owner->items->process);
		array_for_each(limit, owner) {
			if (!verbose && is_dull(owner, limit))
				continue;
			add_row(table, limit);
			*array_push(&arena, &shown) = limit;
		}
	}
	table_print(table);
	if (processes > MOST_PROCESSES && !verbose)
		print_line(out, "Of %zu processes, these are nearest to a limit: see -v",
			   processes);
	array_for_each_pointer(limit, &shown)
		explain(out, limit, &arena, &said);
}

static void print_refusals(FILE *out, const struct headroom *headroom)
{
	if (headroom->refusals.count)
		print_line(out, "Firmware last refused:");
	else if (headroom->asked_firmware)
		print_line(out, "Firmware has refused no object since the driver was bound.");
	array_for_each(refusal, &headroom->refusals) {
		AUTO_BUFFER struct buffer text = { 0 };

		buffer_printf(&text, "%s on %s: status 0x%" PRIx64, refusal->command,
			      refusal->function->name, refusal->status.value);
		if (refusal->syndrome.known)
			buffer_printf(&text, ", syndrome 0x%" PRIx64, refusal->syndrome.value);
		if (refusal->count.known)
			buffer_printf(&text, "; %" PRIu64 " refusal%s in all", refusal->count.value,
				      plural(refusal->count.value));
		print_wrapped(out, "  ", "%s", text.data);
	}
}

void why_print(FILE *out, const struct why *why, bool verbose)
{
	const struct headroom *headroom = &why->headroom;

	if (why->method != WHY_LIMITS)
		print_failures(out, why);
	array_for_each_pointer(note, &why->failures.notes)
		print_wrapped(out, "Note: ", "%s", note);
	if (!headroom->limits.count)
		return;
	if (why->method != WHY_LIMITS || why->failures.notes.count)
		fputc('\n', out);
	print_limits(out, headroom, verbose);
	if (headroom->refusals.count || headroom->asked_firmware || headroom->notes.count)
		fputc('\n', out);
	print_refusals(out, headroom);
	array_for_each_pointer(note, &headroom->notes)
		print_wrapped(out, "Note: ", "%s", note);
}
