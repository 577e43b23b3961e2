// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pages/print.h"

#include <inttypes.h>

#include "base/units.h"
#include "common/table.h"

static const char *const format_names[] = {
	[DUMP_PAGE_OWNER] = "page_owner",
	[DUMP_SHOW_STACKS] = "show_stacks",
	[DUMP_ALLOCINFO] = "allocinfo",
	[DUMP_VMALLOCINFO] = "vmallocinfo",
};

struct notes {
	struct arena arena;
	struct strings texts;
};

static PRINTF_LIKE(2) void note(struct notes *notes, const char *format, ...)
{
	const char **text = array_push(&notes->arena, &notes->texts);
	va_list arguments;

	va_start(arguments, format);
	*text = arena_vprintf(&notes->arena, format, arguments);
	va_end(arguments);
}

static void note_damage(struct notes *notes, const struct dump *dump)
{
	if (dump->compression_cut)
		note(notes,
		     "The compressed data is cut short, so this is only the start of the dump.");
	if (dump->has_trailer)
		note(notes, "Something follows the gzip data, and was left out.");
	if (dump->files > 1)
		note(notes, "The archive's %zu files are added up as one dump.", dump->files);
	if (dump->cut == CUT_COUNTED)
		note(notes, "The last record looks cut short. It is counted as far as it goes.");
	if (dump->cut == CUT_LEFT_OUT)
		note(notes, "The last record is cut short, and is not counted.");
	if (dump->skipped.count)
		note(notes,
		     "Skipped %" PRIu64 " line%s that %s has no place for, from line %" PRIu64 ".",
		     dump->skipped.count, plural(dump->skipped.count), format_names[dump->format],
		     dump->skipped.first);
}

static void note_format(struct notes *notes, const struct dump *dump)
{
	if (dump->counts_missing || dump->stacks_missing)
		note(notes,
		     "%s Join the two saved files: cat show_stacks_handles %s | rdmacost pages -",
		     dump->counts_missing ?
			     "There are stacks here, but no counts of pages." :
			     "Some handles have no stack, so their owner is unknown.",
		     dump->format == DUMP_PAGE_OWNER ? "page_owner" : "show_handles");
	if (dump->log_lists)
		note(notes, "A kernel log lists only the ten largest call sites, so the total is a "
			    "lower bound. Their sizes were rounded to three digits.");
	if (dump->log_lists > 1)
		note(notes, "The log holds %" PRIu64 " such lists. This is the last.",
		     dump->log_lists);
	if (dump->profiling_off)
		note(notes, "Profiling was off, so what was allocated since then is missing.");
	if (dump->inaccurate.count)
		note(notes,
		     "The kernel doubts its count of %" PRIu64 " call site%s (accurate:no), from "
		     "line %" PRIu64 ".",
		     dump->inaccurate.count, plural(dump->inaccurate.count),
		     dump->inaccurate.first);
	if (dump->rounded && !dump->log_lists)
		note(notes, "Sizes such as 896M were rounded before they were saved. They are read "
			    "as powers of 1024.");
	if (dump->slab_twice)
		note(notes,
		     "Slab memory is in the total twice: as pages under alloc_slab_page, and "
		     "as objects under their callers.");
	if (dump->headers > 1)
		note(notes, "The file holds %" PRIu64 " dumps, which are added together.",
		     dump->headers);
	if (dump->negative.count)
		note(notes, "Took %" PRIu64 " negative size%s as zero, from line %" PRIu64 ".",
		     dump->negative.count, plural(dump->negative.count), dump->negative.first);
	if (dump->unnamed_dma_bytes)
		note(notes,
		     "%s is DMA memory, mapped for devices whose drivers this dump cannot name. On "
		     "its host, as root, 'rdmacost report' gives what RDMA drivers hold, and "
		     "'rdmacost trace alloc --linger 5 -- modprobe DRIVER' what any driver takes as "
		     "it loads.",
		     format_bytes(dump->unnamed_dma_bytes).text);
	if (dump->ioremap_bytes || dump->other_mapped_bytes)
		note(notes,
		     "Not counted: guard pages, %s of ioremap, and %s of areas that own no pages.",
		     format_bytes(dump->ioremap_bytes).text,
		     format_bytes(dump->other_mapped_bytes).text);
	if (dump->likely_page_size)
		note(notes, "The areas' sizes fit another page size. Give --page-size %" PRIu64 ".",
		     dump->likely_page_size);
}

static struct notes notes_on(const struct dump *dump)
{
	struct notes notes = { 0 };

	note_damage(&notes, dump);
	note_format(&notes, dump);
	return notes;
}

void render_pages(FILE *out, const struct dump *dump, struct stack_choice choice)
{
	struct notes notes = notes_on(dump);

	print_toned(out, TONE_STRONG, "%s",
		    dump->counts_missing ? "Unknown size" :
					   format_bytes(dump->owners.total_bytes).text);
	fprintf(out, " in %" PRIu64 " %s record%s, at a page size of %" PRIu64 " bytes\n",
		dump->records, format_names[dump->format], plural(dump->records), dump->page_size);
	array_for_each_pointer(text, &notes.texts)
		print_wrapped(out, "Note: ", "%s", text);
	if (dump->owners.modules.count)
		fputc('\n', out);
	render_owners(out, &dump->owners, choice);
	arena_release(&notes.arena);
}

struct json_object *dump_json(const struct dump *dump, struct stack_choice choice)
{
	struct json_object *document = json_document("pages");
	struct notes notes = notes_on(dump);

	json_put_text(document, "format", format_names[dump->format]);
	json_put_u64(document, "page_size", dump->page_size);
	json_put_u64(document, "records", dump->records);
	json_put_u64(document, "skipped_lines", dump->skipped.count);
	json_put_bool(document, "cut", dump->cut || dump->compression_cut);
	json_put_bool(document, "largest_only", dump->log_lists);
	json_put_u64_or_null(document, "unnamed_dma_bytes", dump->format == DUMP_VMALLOCINFO,
			     dump->unnamed_dma_bytes);
	json_put_texts(document, "notes", &notes.texts);
	json_put_owners(document, &dump->owners, choice);
	if (dump->counts_missing)
		json_put(document, "total_bytes", NULL);
	arena_release(&notes.arena);
	return document;
}
