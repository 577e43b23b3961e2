// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * debugfs page_owner_stacks. show_stacks has frames and then a count of pages. Since Linux 6.19
 * the same can come in two files that are joined by a handle: show_stacks_handles has the frames
 * and show_handles the counts.
 */
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "pages/parser.h"

#define COUNT "nr_base_pages:"
#define HANDLE_OVERHEAD 128

/* The number's text, if the line is the label and a number. */
static const char *parse_field(const char *line, const char *label, uint64_t *value)
{
	const char *number = parser_after_spaces(after_text(line, label));

	return streq(parser_after_number(number, value), "") ? number : NULL;
}

struct handle *show_stacks_handle(struct parser *parser, const char *line)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct arena *arena = &parser->dump->owners.arena;
	uint64_t value;
	const char *number = parse_field(line, "handle:", &value);
	struct handle *handle = map_get(&state->by_number, number);

	if (number && !handle) {
		handle = arena_new(arena, struct handle);
		map_put(&state->by_number, arena_strdup(arena, number), handle);
		*array_push(arena, &state->handles) = handle;
		parser->kept_bytes += HANDLE_OVERHEAD + strlen(number);
	}
	return handle;
}

/*
 * Frames that no count follows, such as an oops in the same mail, are not the next stack's. But in
 * a double-spaced file a blank line follows every frame, so one blank line parts two stacks only
 * once two lines after it touch.
 */
static void settle_gap(struct parser *parser)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct line_tally stray = { state->lines_before_gap, parser->frame_lines.first };
	struct buffer *frames = &parser->frames;

	if (!state->gap_at || parser->after_blank)
		return;
	parser->frame_lines.count -= stray.count;
	parser_skip(parser, &stray);
	memmove(frames->data, frames->data + state->gap_at, frames->size - state->gap_at);
	buffer_truncate(frames, frames->size - state->gap_at);
	parser->last_frame_at -= MIN(parser->last_frame_at, state->gap_at);
	state->gap_at = 0;
}

static struct owner_stack *end_stack(struct parser *parser)
{
	parser->show_stacks.double_spaced = parser->show_stacks.gap_at;
	parser->show_stacks.gap_at = 0;
	return parser_end_stack(parser);
}

bool show_stacks_take_stack(struct parser *parser, const char *line)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct handle *handle;

	if (!*line) {
		if (parser->after_blank)
			parser_drop_frames(parser);
		state->gap_at = parser->frames.size;
		state->lines_before_gap = parser->frame_lines.count;
		return false;
	}
	settle_gap(parser);
	if (parser_take_frame(parser, line)) {
		state->current = NULL;
		return true;
	}
	handle = show_stacks_handle(parser, line);
	if (!handle) {
		if (state->gap_at && !starts_with(line, COUNT) && !parser->line_unended)
			parser_drop_frames(parser);
		return false;
	}
	parser_found(parser, DUMP_SHOW_STACKS);
	if (parser->frames.size)
		handle->stack = end_stack(parser);
	state->current = handle;
	return true;
}

void show_stacks_join(struct parser *parser)
{
	struct dump *dump = parser->dump;

	array_for_each_pointer(handle, &parser->show_stacks.handles) {
		dump->stacks_missing |= !handle->stack && handle->pages;
		owner_stack_add(handle->stack ?: owners_stack(&dump->owners, ""),
				parser_page_bytes(parser, handle->pages), handle->allocations);
	}
}

static void take_count(struct parser *parser, uint64_t pages)
{
	struct show_stacks_state *state = &parser->show_stacks;

	if (state->current) {
		state->current->pages = add_saturating(state->current->pages, pages);
	} else {
		owner_stack_add(end_stack(parser), parser_page_bytes(parser, pages), 0);
		parser->dump->records++;
	}
	state->current = NULL;
	state->has_counts = true;
	if (parser->line_unended)
		parser->dump->cut = CUT_COUNTED;
}

static bool take_line(struct parser *parser, const char *line)
{
	uint64_t value;

	if (show_stacks_take_stack(parser, line))
		return true;
	if (parse_field(line, COUNT, &value)) {
		parser_found(parser, DUMP_SHOW_STACKS);
		take_count(parser, value);
		return true;
	}
	if (parser->dump->format && parser->line_unended && *line &&
	    (parser->frames.size || parser->after_blank || starts_with(COUNT, line))) {
		parser->dump->cut = CUT_LEFT_OUT;
		return true;
	}
	return false;
}

static void finish(struct parser *parser)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct dump *dump = parser->dump;

	if (parser->after_blank && !state->double_spaced)
		parser_drop_frames(parser);
	if (parser->frames.size || parser->unfinished_frame.count)
		dump->cut = CUT_LEFT_OUT;
	show_stacks_join(parser);
	dump->records += state->handles.count;
	dump->counts_missing = !state->has_counts;
}

static bool holds_size(const char *line)
{
	return strstr(line, COUNT);
}

const struct dump_reader show_stacks_reader = { take_line, finish, holds_size, COUNT };
