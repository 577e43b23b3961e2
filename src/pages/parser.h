/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the readers of the four formats share. */
#pragma once

#include "base/text.h"
#include "pages/dump.h"

/* What a line break can have replaced: a mailer wraps at a space, and a terminal anywhere. */
static const char *const JOINTS[] = { " ", "" };

enum {
	MAX_LINE = 4096,
	MAX_FRAMES_TEXT = 16 * 1024,
};

struct parser {
	struct dump *dump;
	uint64_t line_number;
	bool line_unended; /* the file ends in this line, with no line break */
	bool after_blank;
	bool after_widest; /* no line so far was longer than the one before this */
	size_t widest;
	uint64_t kept_bytes;

	/* The stack so far, which page_owner and show_stacks spread over lines. */
	struct buffer frames;
	struct line_tally frame_lines;
	/* The last frame, or the start of one, as it was written. The next line may continue it. */
	struct buffer last_frame;
	size_t last_frame_at; /* in `frames` */
	struct line_tally unfinished_frame;

	/* For each format, the lines that seem to hold a size and could not be read. */
	struct line_tally unread[DUMP_VMALLOCINFO + 1];

	struct page_owner_state {
		bool open, has_header, has_trailer, blank_lines_close, double_spaced;
		uint64_t opened_at;
		struct handle *handle;
		uint64_t times, pages; /* pages is 0 until it is known */
		struct owner_stack **recent;
	} page_owner;

	struct show_stacks_state {
		struct handle *current;
		struct map by_number;
		ARRAY(struct handle *) handles;
		bool has_counts, double_spaced;
		/* The frames before the last blank line, in bytes and in lines. */
		size_t gap_at;
		uint64_t lines_before_gap;
	} show_stacks;

	struct allocinfo_state {
		bool holds_whole; /* `wrapped` would do as it is */
		bool under_heading, list_begins, profiling_off;
		struct line_tally repeated;
		/* The number at the end of a skipped line, and the line below that one. */
		char stray_figure[8];
		uint64_t after_stray_figure;
	} allocinfo;

	struct {
		struct line_tally flagless;
		bool shows_flags; /* after some caller */
	} vmallocinfo;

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
	/* Whether a line that was skipped looks as if the total needs it. */
	bool (*holds_size)(const char *line);
	/* What a record has once. */
	const char *mark;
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

/* A stack that the kernel names by a number. */
struct handle {
	struct owner_stack *stack;
	uint64_t pages, allocations;
};

/* The handle that a "handle: N" line names, or NULL for another line. */
struct handle *show_stacks_handle(struct parser *parser, const char *line);
/* Takes a line of show_stacks_handles, which page_owner needs too if it has only handles. */
bool show_stacks_take_stack(struct parser *parser, const char *line);
/* Gives each handle's pages to its stack. */
void show_stacks_join(struct parser *parser);

void parser_found(struct parser *parser, enum dump_format format);
void parser_tally(const struct parser *parser, struct line_tally *tally);
/* Counts the lines of `held` as skipped, and empties it. */
void parser_skip(struct parser *parser, struct line_tally *held);
/* Adds the line to `frames` if it is a frame, or a part of a wrapped one. */
bool parser_take_frame(struct parser *parser, const char *line);
/* The stack in `frames`, which is emptied. */
struct owner_stack *parser_end_stack(struct parser *parser);
void parser_drop_frames(struct parser *parser);
uint64_t parser_page_bytes(const struct parser *parser, uint64_t pages);
/* These add the line to `wrapped`, and give up on what is there. */
void parser_hold_line(struct parser *parser, const char *joint, const char *line);
void parser_drop_held(struct parser *parser);
/* Notes that what is held has a size that cannot be read. */
void parser_tally_unread(struct parser *parser, enum dump_format format);

/* These return what follows the match, or NULL if there is none or `text` is NULL. */
const char *parser_after_number(const char *text, uint64_t *value);
const char *parser_after_spaces(const char *text);
/* "[module]" */
const char *parser_after_module(const char *text);
