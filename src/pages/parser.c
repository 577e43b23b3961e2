// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pages/parser.h"

#include <ctype.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"

/* A stack's share of the tables that index it, roughly. */
#define STACK_OVERHEAD 128

const char *parser_after_number(const char *text, uint64_t *value)
{
	uint64_t number = 0;

	if (!text || !isdigit((unsigned char)*text))
		return NULL;
	for (; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *text - '0', &number))
			return NULL;
	*value = number;
	return text;
}

const char *parser_after_spaces(const char *text)
{
	return text && isblank((unsigned char)*text) ? text + strspn(text, " \t") : NULL;
}

const char *parser_after_module(const char *text)
{
	size_t length;

	if (!text || *text++ != '[')
		return NULL;
	length = strcspn(text, "[] \t");
	return length ? after_text(text + length, "]") : NULL;
}

static const char *after_hex(const char *text)
{
	size_t length;

	text = after_text(text, "0x") ?: text;
	length = text ? strspn(text, HEX_DIGITS) : 0;
	return length ? text + length : NULL;
}

/* "name+0x1f/0x80", "name+208", or the address of code that has been unloaded. */
static const char *after_symbol(const char *text)
{
	const char *end;

	if (!text)
		return NULL;
	end = text + strcspn(text, "+[ \t");
	if (*end != '+')
		return starts_with(text, "0x") ? after_hex(text) : NULL;
	end = end > text ? after_hex(end + 1) : NULL;
	return after_hex(after_text(end, "/")) ?: end;
}

/* Puts the frame in place of all from `at` on. */
static bool put_frame(struct parser *parser, const char *line, size_t at)
{
	/* Old kernels put "[<address>] " or "[address] " first. */
	const char *symbol = parser_after_spaces(parser_after_module(line)) ?: line;
	const char *symbol_end = after_symbol(symbol);
	const char *module = parser_after_spaces(symbol_end);
	const char *end = module ? parser_after_module(module) : symbol_end;

	if (!end || *end || at > MAX_FRAMES_TEXT)
		return false;
	buffer_truncate(&parser->frames, at);
	buffer_append(&parser->frames, " ", 1);
	buffer_append(&parser->frames, symbol, (size_t)(symbol_end - symbol));
	if (module) {
		buffer_append(&parser->frames, " ", 1);
		buffer_puts(&parser->frames, module);
	}
	buffer_append(&parser->frames, "\n", 1);
	parser_tally(parser, &parser->frame_lines);
	return true;
}

static void forget_last_frame(struct parser *parser)
{
	parser_skip(parser, &parser->unfinished_frame);
	buffer_truncate(&parser->last_frame, 0);
}

static bool continue_frame(struct parser *parser, const char *line)
{
	for (size_t i = 0; parser->last_frame.size && i < ARRAY_SIZE(JOINTS); i++) {
		AUTO_FREE char *text =
			xasprintf("%s%s%s", parser->last_frame.data, JOINTS[i], line);

		if (put_frame(parser, text, parser->last_frame_at)) {
			parser->frame_lines.count += parser->unfinished_frame.count;
			parser->unfinished_frame.count = 0;
			forget_last_frame(parser);
			return true;
		}
	}
	return false;
}

/* A log's time stamp has a plus too, before its zone. */
static bool starts_frame(const char *line)
{
	const char *plus = line + strcspn(line, "+ ");

	return starts_with(plus, "+0x") || streq(plus, "+0") || streq(plus, "+");
}

bool parser_take_frame(struct parser *parser, const char *line)
{
	size_t at = parser->frames.size;
	bool whole;

	if (!*line)
		return false;
	if (parser->unfinished_frame.count && continue_frame(parser, line))
		return true;
	whole = put_frame(parser, line, at);
	if (!whole && continue_frame(parser, line))
		return true;
	forget_last_frame(parser);
	if (!whole && (parser->line_unended || !starts_frame(line)))
		return false;
	if (!whole)
		parser_tally(parser, &parser->unfinished_frame);
	buffer_puts(&parser->last_frame, line);
	parser->last_frame_at = at;
	return true;
}

struct owner_stack *parser_end_stack(struct parser *parser)
{
	struct owners *owners = &parser->dump->owners;
	size_t known = owners->stacks.count;
	struct owner_stack *stack = owners_stack(owners, buffer_text(&parser->frames));

	if (owners->stacks.count > known)
		parser->kept_bytes += parser->frames.size + STACK_OVERHEAD;
	buffer_truncate(&parser->frames, 0);
	parser->frame_lines.count = 0;
	forget_last_frame(parser);
	return stack;
}

void parser_drop_frames(struct parser *parser)
{
	parser_skip(parser, &parser->frame_lines);
	buffer_truncate(&parser->frames, 0);
	forget_last_frame(parser);
	parser->show_stacks.gap_at = 0;
}

void parser_hold_line(struct parser *parser, const char *joint, const char *line)
{
	buffer_join(&parser->wrapped, joint, "%s", line);
	parser_tally(parser, &parser->wrapped_lines);
}

void parser_drop_held(struct parser *parser)
{
	parser_skip(parser, &parser->wrapped_lines);
	buffer_truncate(&parser->wrapped, 0);
}

void parser_tally_unread(struct parser *parser, enum dump_format format)
{
	line_tally_add(&parser->unread[format], parser->wrapped_lines.first);
}

void parser_found(struct parser *parser, enum dump_format format)
{
	if (parser->dump->format)
		return;
	parser->dump->format = format;
	if (format != DUMP_SHOW_STACKS)
		parser_drop_frames(parser);
	if (format != DUMP_ALLOCINFO)
		parser_drop_held(parser);
}

void parser_tally(const struct parser *parser, struct line_tally *tally)
{
	line_tally_add(tally, parser->line_number);
}

void parser_skip(struct parser *parser, struct line_tally *held)
{
	struct line_tally *skipped = &parser->dump->skipped;

	if (held->count && (!skipped->count || held->first < skipped->first))
		skipped->first = held->first;
	skipped->count += held->count;
	held->count = 0;
}

uint64_t parser_page_bytes(const struct parser *parser, uint64_t pages)
{
	uint64_t bytes;

	return __builtin_mul_overflow(pages, parser->dump->page_size, &bytes) ? UINT64_MAX : bytes;
}
