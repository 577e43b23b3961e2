/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the readers of the four formats share. */
#pragma once

#include "pages/dump.h"

enum {
	MAX_LINE = 4096,
	MAX_FRAMES_TEXT = 16 * 1024,
};

struct parser {
	struct dump *dump;
	uint64_t line_number;
	bool line_unended; /* the file ends in this line, with no line break */
	bool after_blank;
	uint64_t kept_bytes;

	/* The stack so far, which page_owner and show_stacks spread over lines. */
	struct buffer frames;
	struct line_tally frame_lines;

	struct page_owner_state {
		bool open, has_header, has_trailer, blank_lines_close;
		uint64_t times, pages; /* pages is 0 until it is known */
		struct owner_stack **recent;
	} page_owner;

	struct show_stacks_state {
		struct handle *current;
		struct map by_number;
		ARRAY(struct handle *) handles;
		bool has_counts;
	} show_stacks;

	/* The one-line record so far, which a mailer may have wrapped. */
	struct buffer wrapped;
	struct line_tally wrapped_lines;
};

/*
 * A format takes each line without its quote marks and indent, and returns whether the line was
 * its own. Until one has called parser_found(), all are offered every line.
 */
struct dump_reader {
	bool (*take_line)(struct parser *parser, const char *line);
	void (*finish)(struct parser *parser);
};

extern const struct dump_reader page_owner_reader, show_stacks_reader, allocinfo_reader,
	vmallocinfo_reader;

/*
 * Takes whole page_owner records from the start of `text` for as long as they are exactly as the
 * kernel prints them and their stacks are known. Returns where it stopped. `end` points at a NUL
 * with PAGE_OWNER_OVERREAD readable bytes after it.
 */
char *page_owner_take_records(struct parser *parser, char *text, const char *end);
#define PAGE_OWNER_OVERREAD 32

void parser_found(struct parser *parser, enum dump_format format);
void parser_tally(const struct parser *parser, struct line_tally *tally);
/* Counts the lines of `held` as skipped, and empties it. */
void parser_skip(struct parser *parser, struct line_tally *held);
/* Adds the line to `frames` if it is a frame. */
bool parser_take_frame(struct parser *parser, const char *line);
/* The stack in `frames`, which is emptied. */
struct owner_stack *parser_end_stack(struct parser *parser);
void parser_drop_frames(struct parser *parser);
uint64_t parser_page_bytes(const struct parser *parser, uint64_t pages);
/* These add the line to `wrapped`, and give up on what is there. */
void parser_hold_line(struct parser *parser, const char *line);
void parser_drop_held(struct parser *parser);

/* These return what follows the match, or NULL if there is none or `text` is NULL. */
static inline const char *after_text(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return text && !strncmp(text, prefix, length) ? text + length : NULL;
}

const char *parser_after_number(const char *text, uint64_t *value);
const char *parser_after_spaces(const char *text);
/* "[module]" */
const char *parser_after_module(const char *text);
