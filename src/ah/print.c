// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ah/print.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "common/json.h"
#include "common/table.h"

/* What qualifies the figures. Both formats give the same notes. */
struct notes {
	void (*add)(void *target, const char *id, const char *text);
	void *target;
};

static PRINTF_LIKE(3) void note(const struct notes *notes, const char *id, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	notes->add(notes->target, id, text);
}

static const char *name_of(const struct ah_device_use *device)
{
	return device->name ?: "(others)";
}

static const char *es(uint64_t count)
{
	return count == 1 ? "" : "es";
}

static void note_blind_spots(const struct notes *notes, const struct ah_use *use)
{
	if (!use->observed)
		note(notes, "not-observed",
		     "Nothing could be counted or shared: no process of the command loaded the preload object and reached rdmacost. That happens to static and set-user-ID programs.");
	else if (!use->totals.creates && !use->silent_processes)
		note(notes, "no-verbs-seen",
		     "No process was seen to load libibverbs. One that is started as another user, on another host or with a cleared environment is not counted: put rdmacost ah directly in front of it.");
	if (use->silent_processes)
		note(notes, "no-call-seen",
		     "%" PRIu64
		     " process%s loaded libibverbs, but no call to create an address handle was seen. Either there was none, or the program calls libibverbs through dlopen() and dlsym(), as NCCL does, which a preload object cannot see.",
		     use->silent_processes, es(use->silent_processes));
	if (use->totals.indirect)
		note(notes, "indirect",
		     "%" PRIu64
		     " create%s came from inside libibverbs, for a program that calls it through dlsym() or by the IBVERBS_1.0 interface. Such handles are never shared, and are left out of the duplicates and the peaks.",
		     use->totals.indirect, plural(use->totals.indirect));
	if (use->totals.untracked)
		note(notes, "untracked",
		     "For want of memory, the duplicates and the peaks leave out %" PRIu64
		     " handle%s.",
		     use->totals.untracked, plural(use->totals.untracked));
	if (use->exit_not_seen)
		note(notes, "exit-not-seen",
		     "The peaks may be too high: the end of some processes could not be watched, so any handles that they left count as live.");
	if (use->still_running)
		note(notes, "still-running",
		     "The command left processes running that use address handles. What they do from now on is not counted.");
}

static void note_device(const struct notes *notes, const struct ah_use *use,
			const struct ah_device_use *device)
{
	if (device->counts.failures && device->max_ah.known &&
	    device->peak_real >= device->max_ah.value)
		note(notes, "exhausted",
		     "%s ran out: the command held all its %" PRIu64 " handles.", name_of(device),
		     device->max_ah.value);
	if (device->spreads_paths && !device->shared && (use->sharing || device->counts.duplicates))
		note(notes, "mlx5",
		     "%s is an mlx5 or hns device, which --share leaves alone: on RoCE each handle with flow label 0 draws its own UDP source port, and sharing would pin that traffic to one path. --share-mlx5 shares it all the same.",
		     name_of(device));
}

static void give_notes(const struct notes *notes, const struct ah_use *use)
{
	for (size_t i = 0; i < use->device_count; i++)
		note_device(notes, use, &use->devices[i]);
	note_blind_spots(notes, use);
}

/* Threads that race can make more real calls than the program did. */
static uint64_t creates_spared(const struct ah_counts *counts)
{
	return counts->creates > counts->real_creates ? counts->creates - counts->real_creates : 0;
}

static void print_heading(FILE *out, const struct ah_use *use)
{
	AUTO_FREE char *name = text_shell_word(use->command[0]);
	AUTO_FREE char *host = text_printable_in_locale(use->task.names.nodename);

	print_toned(out, TONE_STRONG, "Address handles of %s", name);
	if (use->task.rank.known)
		fprintf(out, ", rank %" PRIu64 " on %s", use->task.rank.value, host);
	if (use->sharing)
		fprintf(out, ", shared for up to %g s", use->max_age_ms / 1000.0);
	if (use->signal)
		fprintf(out, " (ended by signal %d, %s)", use->signal, strsignal(use->signal));
	else if (use->status)
		fprintf(out, " (exit status %d)", use->status);
	fputs("\n\n", out);
}

static void print_devices(FILE *out, const struct ah_use *use)
{
	static const char *const headings[] = { "CREATES",   "DUPLICATES",    "FAILED",
						"PEAK LIVE", "PEAK DISTINCT", "MAX_AH" };
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "DEVICE", 0);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(table, headings[i], SCOLS_FL_RIGHT);
	for (size_t i = 0; i < use->device_count; i++) {
		const struct ah_device_use *device = &use->devices[i];
		const uint64_t figures[] = { device->counts.creates, device->counts.duplicates,
					     device->counts.failures, device->peak_live,
					     device->peak_distinct };
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", name_of(device));
		for (size_t column = 0; column < ARRAY_SIZE(figures); column++)
			table_cell(row, column + 1, "%" PRIu64, figures[column]);
		if (device->max_ah.known)
			table_cell(row, ARRAY_SIZE(headings), "%" PRIu64, device->max_ah.value);
		else
			table_cell(row, ARRAY_SIZE(headings), "unknown");
	}
	table_print(table);
	fputc('\n', out);
}

static void print_failures(FILE *out, const struct ah_use *use)
{
	for (size_t i = 0; i < use->failure_count; i++) {
		const struct ah_failure *failure = &use->failures[i];

		print_wrapped(out, "Failed:  ", "%" PRIu64 " create%s with errno %d (%s)",
			      failure->count, plural(failure->count), failure->error,
			      failure->error ? strerror(failure->error) : "the provider set none");
	}
	if (use->totals.failed_destroys)
		print_wrapped(out, "Failed:  ", "%" PRIu64 " destroy%s",
			      use->totals.failed_destroys, plural(use->totals.failed_destroys));
}

static void print_time(FILE *out, const struct ah_counts *totals)
{
	print_wrapped(out, "Time:    ",
		      "%s in %" PRIu64 " real create%s, %s in %" PRIu64 " destroy%s (measured)",
		      format_duration(totals->create_ns).text, totals->real_creates,
		      plural(totals->real_creates), format_duration(totals->destroy_ns).text,
		      totals->real_destroys, plural(totals->real_destroys));
}

static void print_saving(FILE *out, const struct ah_device_use *device)
{
	const struct ah_counts *counts = &device->counts;
	const char *lead = "Sharing: ", *name = name_of(device);

	if (device->shared)
		print_wrapped(out, lead,
			      "spared %s %" PRIu64 " create%s; at the peak it held %" PRIu64
			      " handle%s for the program's %" PRIu64,
			      name, creates_spared(counts), plural(creates_spared(counts)),
			      device->peak_real, plural(device->peak_real), device->peak_live);
	else if (counts->avoidable_creates)
		print_wrapped(out, lead,
			      "%s would spare %s %" PRIu64
			      " create%s, which took %s, and need %" PRIu64
			      " handle%s at the peak instead of %" PRIu64,
			      device->spreads_paths ? "--share-mlx5" : "--share", name,
			      counts->avoidable_creates, plural(counts->avoidable_creates),
			      format_duration(counts->avoidable_ns).text, device->peak_if_shared,
			      plural(device->peak_if_shared), device->peak_real);
	else
		print_wrapped(out, lead, "would spare %s nothing", name);
}

static void print_note(void *out, const char *id, const char *text)
{
	print_wrapped(out, "Note:    ", "%s", text);
}

void ah_use_print(FILE *out, const struct ah_use *use)
{
	print_heading(out, use);
	if (use->device_count) {
		print_devices(out, use);
		print_failures(out, use);
		print_time(out, &use->totals);
	} else if (use->observed) {
		print_line(out, "No call to create an address handle was seen.");
	}
	for (size_t i = 0; i < use->device_count; i++)
		print_saving(out, &use->devices[i]);
	give_notes(&(struct notes){ print_note, out }, use);
}

static void put_counts(struct json_object *object, bool known, const struct ah_counts *counts)
{
	json_put_u64_or_null(object, "creates", known, counts->creates);
	json_put_u64_or_null(object, "duplicates", known, counts->duplicates);
	json_put_u64_or_null(object, "real_creates", known, counts->real_creates);
	json_put_u64_or_null(object, "failures", known, counts->failures);
	json_put_u64_or_null(object, "real_destroys", known, counts->real_destroys);
	json_put_u64_or_null(object, "failed_destroys", known, counts->failed_destroys);
	json_put_u64_or_null(object, "create_ns", known, counts->create_ns);
	json_put_u64_or_null(object, "destroy_ns", known, counts->destroy_ns);
}

static void put_device(struct json_object *object, const struct ah_device_use *device)
{
	struct json_object *saving;

	json_put_text(object, "name", device->name);
	json_put_bool(object, "shared", device->shared);
	put_counts(object, true, &device->counts);
	json_put_u64(object, "peak_live", device->peak_live);
	json_put_u64(object, "peak_distinct", device->peak_distinct);
	json_put_u64(object, "peak_real", device->peak_real);
	json_put_fact(object, "max_ah", device->max_ah);
	if (device->shared) {
		json_put(object, "if_shared", NULL);
		return;
	}
	saving = json_put_object(object, "if_shared");
	json_put_u64(saving, "creates_saved", device->counts.avoidable_creates);
	json_put_u64(saving, "create_ns_saved", device->counts.avoidable_ns);
	json_put_u64(saving, "peak_real", device->peak_if_shared);
}

static void put_failure(struct json_object *object, const struct ah_failure *failure)
{
	json_put_u64_or_null(object, "errno", failure->error, failure->error);
	json_put_text(object, "text", failure->error ? strerror(failure->error) : NULL);
	json_put_u64(object, "count", failure->count);
}

static void put_note(void *array, const char *id, const char *text)
{
	struct json_object *object = json_append_object(array);

	json_put_text(object, "id", id);
	json_put_text(object, "text", text);
}

struct json_object *ah_use_json(const struct ah_use *use)
{
	struct json_object *document = json_document("ah");
	struct json_object *array = json_put_array(document, "command");

	for (char *const *word = use->command; *word; word++)
		json_append(array, json_text(*word));
	json_put_text(document, "hostname", use->task.names.nodename);
	json_put_fact(document, "rank", use->task.rank);
	json_put_u64(document, "exit_status", use->status);
	json_put_u64_or_null(document, "signal", use->signal, use->signal);
	json_put_text(document, "mode", use->sharing ? "share" : "count");
	json_put_u64(document, "max_age_ms", use->max_age_ms);
	json_put_text(document, "method", use->observed ? "counter" : "unknown");
	put_counts(document, use->observed, &use->totals);

	array = json_put_array(document, "failures_by_errno");
	for (size_t i = 0; i < use->failure_count; i++)
		put_failure(json_append_object(array), &use->failures[i]);
	array = json_put_array(document, "devices");
	for (size_t i = 0; i < use->device_count; i++)
		put_device(json_append_object(array), &use->devices[i]);
	give_notes(&(struct notes){ put_note, json_put_array(document, "notes") }, use);
	return document;
}
