// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * debugfs page_owner_stacks. show_stacks has frames and then a count of pages. Since Linux 6.19
 * the same can come in two files that are joined by a handle: show_stacks_handles has the frames
 * and show_handles the counts.
 */
#include "base/text.h"
#include "base/units.h"
#include "pages/parser.h"

#define COUNT "nr_base_pages:"
#define HANDLE_OVERHEAD 128

struct handle {
	struct owner_stack *stack;
	uint64_t pages;
};

/* The number's text, if the line is the label and a number. */
static const char *parse_field(const char *line, const char *label, uint64_t *value)
{
	const char *number = parser_after_spaces(after_text(line, label));

	return streq(parser_after_number(number, value), "") ? number : NULL;
}

static void take_handle(struct parser *parser, const char *number)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct arena *arena = &parser->dump->owners.arena;
	struct handle *handle = map_get(&state->by_number, number);

	if (!handle) {
		handle = arena_new(arena, struct handle);
		map_put(&state->by_number, arena_strdup(arena, number), handle);
		*array_push(arena, &state->handles) = handle;
		parser->kept_bytes += HANDLE_OVERHEAD + strlen(number);
		parser->dump->records++;
	}
	if (parser->frames.size)
		handle->stack = parser_end_stack(parser);
	state->current = handle;
}

static void take_count(struct parser *parser, uint64_t pages)
{
	struct show_stacks_state *state = &parser->show_stacks;

	if (state->current) {
		state->current->pages = add_saturating(state->current->pages, pages);
	} else {
		owner_stack_add(parser_end_stack(parser), parser_page_bytes(parser, pages), 0);
		parser->dump->records++;
	}
	state->current = NULL;
	state->has_counts = true;
	if (parser->line_unended)
		parser->dump->cut = CUT_COUNTED;
}

static bool take_line(struct parser *parser, const char *line)
{
	const char *number;
	uint64_t value;

	if (parser_take_frame(parser, line)) {
		parser->show_stacks.current = NULL;
		return true;
	}
	if (parse_field(line, COUNT, &value)) {
		parser_found(parser, DUMP_SHOW_STACKS);
		take_count(parser, value);
		return true;
	}
	number = parse_field(line, "handle:", &value);
	if (number) {
		parser_found(parser, DUMP_SHOW_STACKS);
		take_handle(parser, number);
		return true;
	}
	if (parser->dump->format && parser->line_unended && *line &&
	    (parser->frames.size || parser->after_blank || starts_with(COUNT, line))) {
		parser->dump->cut = CUT_LEFT_OUT;
		return true;
	}
	/* Frames that no count follows, such as an oops in the same mail, are not the next stack's.
	 */
	if (!*line || starts_with(line, COUNT))
		parser_drop_frames(parser);
	return false;
}

static void finish(struct parser *parser)
{
	struct show_stacks_state *state = &parser->show_stacks;
	struct dump *dump = parser->dump;

	if (parser->frames.size)
		dump->cut = CUT_LEFT_OUT;
	array_for_each_pointer(handle, &state->handles) {
		dump->stacks_missing |= !handle->stack;
		owner_stack_add(handle->stack ?: owners_stack(&dump->owners, ""),
				parser_page_bytes(parser, handle->pages), 0);
	}
	dump->counts_missing = !state->has_counts;
}

const struct dump_reader show_stacks_reader = { take_line, finish };
