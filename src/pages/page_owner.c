// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* debugfs page_owner, and what the kernel's page_owner_sort makes of it. */
#include <endian.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "pages/parser.h"

#define HEADER "Page allocated via order "

enum {
	MAX_ORDER = 30,
	MAX_TIMES = 1 << 30,
	RECENT_STACKS = 1 << 15,
};

static bool parse_header(const char *line, uint64_t *order)
{
	return after_text(parser_after_number(after_text(line, HEADER), order), ",") &&
	       *order <= MAX_ORDER;
}

/* "2 times, 8 pages:", or "2 times:" from older versions. */
static bool parse_times(const char *line, uint64_t *times, uint64_t *pages)
{
	const char *rest = after_text(parser_after_number(line, times), " times");

	*pages = 0;
	return rest && *times && *times <= MAX_TIMES &&
	       (streq(rest, ":") ||
		after_text(parser_after_number(after_text(rest, ", "), pages), " pages"));
}

static bool is_trailer(const char *line)
{
	return after_text(line, "Charged ") || after_text(line, "Page has been migrated") ||
	       after_text(line, "Slab cache page");
}

static void close_record(struct parser *parser)
{
	struct page_owner_state *state = &parser->page_owner;

	if (state->open && state->pages) {
		if (state->handle && !parser->frames.size) {
			state->handle->pages = add_saturating(state->handle->pages, state->pages);
			state->handle->allocations += state->times;
		} else {
			owner_stack_add(parser_end_stack(parser),
					parser_page_bytes(parser, state->pages), state->times);
		}
		parser->dump->records++;
	}
	parser_drop_frames(parser);
	state->open = false;
}

static void open_record(struct parser *parser, uint64_t times, uint64_t pages)
{
	struct page_owner_state *state = &parser->page_owner;

	parser_found(parser, DUMP_PAGE_OWNER);
	/* What came before may have been the stacks of its handles. */
	parser->dump->format = DUMP_PAGE_OWNER;
	close_record(parser);
	state->open = true;
	state->has_header = state->has_trailer = state->double_spaced = false;
	state->handle = NULL;
	state->opened_at = parser->line_number;
	state->times = times;
	state->pages = pages;
}

static void take_header(struct parser *parser, uint64_t order)
{
	struct page_owner_state *state = &parser->page_owner;

	if (!state->open || state->has_header || parser->frames.size)
		open_record(parser, 1, 0);
	state->has_header = true;
	state->pages = state->pages ?: state->times << order;
}

static bool holds_size(const char *line)
{
	return strstr(line, "Page allocated via");
}

static bool take_blank_line(struct parser *parser)
{
	struct page_owner_state *state = &parser->page_owner;

	/* The kernel never leaves one below a record's first line. */
	state->double_spaced |= parser->line_number == state->opened_at + 1;
	if ((parser->frames.size || state->handle) &&
	    (!state->double_spaced || parser->after_blank)) {
		state->blank_lines_close = true;
		close_record(parser);
	}
	return true;
}

static bool take_line(struct parser *parser, const char *line)
{
	struct page_owner_state *state = &parser->page_owner;
	uint64_t order, times, pages;
	struct handle *handle;

	if (parse_header(line, &order)) {
		take_header(parser, order);
		return true;
	}
	if (parse_times(line, &times, &pages)) {
		open_record(parser, times, pages);
		return true;
	}
	if (parser->dump->format != DUMP_PAGE_OWNER)
		return false;
	if (parser->line_unended && *line &&
	    (starts_with(HEADER, line) || starts_with(line, HEADER))) {
		close_record(parser);
		parser->dump->cut = CUT_LEFT_OUT;
		return true;
	}
	if (holds_size(line)) {
		/* The frames below a damaged header are not the last record's. */
		close_record(parser);
		return false;
	}
	if (!state->open)
		return show_stacks_take_stack(parser, line);
	if (!*line)
		return take_blank_line(parser);
	/* Below a header that was wrapped, the first blank line comes later. */
	state->double_spaced |= parser->after_blank && starts_with(line, "PFN ");
	/* No frame follows a record's handle, even where blank lines were taken out. */
	if (state->handle && strstr(line, "+0x")) {
		close_record(parser);
		return show_stacks_take_stack(parser, line);
	}
	/* Since Linux 7.3 it can follow the frames, or stand for them. */
	handle = show_stacks_handle(parser, line);
	if (handle) {
		state->handle = handle;
		return true;
	}
	if (is_trailer(line)) {
		state->has_trailer = true;
		return true;
	}
	/* Before the frames come the PFN line and the rest of a wrapped header. Trailers wrap too.
	 */
	return parser_take_frame(parser, line) || !parser->frames.size || parser->line_unended ||
	       (state->has_trailer && !strchr(line, ' '));
}

static void finish(struct parser *parser)
{
	struct page_owner_state *state = &parser->page_owner;

	if (state->open && (!parser->after_blank || state->double_spaced) && !state->has_trailer &&
	    (parser->line_unended || state->blank_lines_close ||
	     (!parser->frames.size && !state->handle)))
		parser->dump->cut = state->pages ? CUT_COUNTED : CUT_LEFT_OUT;
	close_record(parser);
	show_stacks_join(parser);
}

const struct dump_reader page_owner_reader = { take_line, finish, holds_size, HEADER };

/*
 * The fast path. A dump is millions of records with a few thousand stacks, and a stack's text is
 * its key, so a record costs one scan and one look-up.
 */

typedef unsigned char byte_vector __attribute__((vector_size(16)));

/* The first line after the one at `text` that is not indented, or NULL. */
static char *skip_indented_lines(char *text, const char *end)
{
	for (; text < end; text += sizeof(byte_vector)) {
		byte_vector here, next, found;
		uint64_t halves[2];

		memcpy(&here, text, sizeof(here));
		memcpy(&next, text + 1, sizeof(next));
		found = (byte_vector)((here == '\n') & (next != ' '));
		memcpy(halves, &found, sizeof(halves));
		if (halves[0] | halves[1])
			return text + (halves[0] ? 1 : 9) +
			       __builtin_ctzll(le64toh(halves[0] ?: halves[1])) / 8;
	}
	return NULL;
}

static bool has_frames(const struct owner_stack *stack, const char *frames, size_t size)
{
	return stack && stack->size == size && !memcmp(stack->frames, frames, size);
}

/* A cache before the map, which measures the key again, salts its hash and probes. */
static struct owner_stack *known_stack(struct parser *parser, char *frames, size_t size)
{
	struct page_owner_state *state = &parser->page_owner;
	struct owner_stack **recent = &state->recent[hash_bytes(frames, size, 0) % RECENT_STACKS];
	char following = frames[size];

	if (has_frames(*recent, frames, size))
		return *recent;
	frames[size] = '\0';
	*recent = map_get(&parser->dump->owners.stacks_by_frames, frames);
	frames[size] = following;
	/* A NUL in the file would have ended the key early. */
	return has_frames(*recent, frames, size) ? *recent : NULL;
}

/* Returns the start of the next record, or NULL to leave this one to take_line(). */
static char *take_record(struct parser *parser, char *text, const char *end)
{
	char *at, *frames, *frames_end;
	struct owner_stack *stack;
	uint64_t order, other_lines = 3;

	if (!parse_header(text, &order) || !(at = strchr(text, '\n')) ||
	    strncmp(at + 1, "PFN ", 4) != 0 || !(at = strchr(at + 1, '\n')) || at - text > MAX_LINE)
		return NULL;
	frames = at + 1;
	frames_end = skip_indented_lines(at, end);
	if (!frames_end || frames_end >= end || frames_end == frames)
		return NULL;
	for (at = frames_end; *at != '\n'; at++, other_lines++)
		if (!(is_trailer(at) || after_text(at, "handle: ")) || !(at = strchr(at, '\n')) ||
		    at - frames_end > MAX_LINE)
			return NULL;

	stack = known_stack(parser, frames, (size_t)(frames_end - frames));
	if (!stack)
		return NULL;

	owner_stack_add(stack, parser->dump->page_size << order, 1);
	parser->dump->records++;
	parser->line_number += other_lines + stack->depth;
	parser->page_owner.blank_lines_close = true;
	return at + 1;
}

char *page_owner_take_records(struct parser *parser, char *text, const char *end)
{
	struct page_owner_state *state = &parser->page_owner;
	char *next;

	if (!state->recent)
		state->recent = xcalloc(RECENT_STACKS, sizeof(*state->recent));
	while (!state->open && !parser->last_frame.size && !parser->frames.size &&
	       (next = take_record(parser, text, end)))
		text = next;
	return text;
}
