// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* /proc/allocinfo: "bytes calls file:line [module] func:name", perhaps through sort and numfmt. */
#include <ctype.h>

#include "base/parse.h"
#include "base/text.h"
#include "pages/parser.h"

struct site {
	uint64_t bytes, calls;
	bool negative, rounded;
	const char *place, *module, *function;
};

enum match {
	MATCH_NONE,
	MATCH_START,
	MATCH_WHOLE,
};

/* numfmt writes 1.1M, 1.1Mi or, in some locales, 1,1M. */
static bool parse_amount(const char *word, uint64_t *value, bool *negative, bool *rounded)
{
	char text[32];
	char *comma;

	*negative = *word == '-';
	word += *negative;
	*rounded = parse_u64(word, value);
	if (!*rounded)
		return true;
	if (snprintf(text, sizeof(text), "%s%s", word, ends_with(word, "i") ? "B" : "") >=
	    (int)sizeof(text))
		return false;
	comma = strchr(text, ',');
	if (comma)
		*comma = '.';
	return !parse_size(text, value);
}

static bool is_place(const char *word)
{
	const char *colon = strrchr(word, ':');
	uint64_t line;

	return colon && !strchr(word, '[') && !parse_u64(colon + 1, &line);
}

static enum match parse_site(char *text, struct site *site)
{
	bool calls_negative, calls_rounded;
	char *word = next_word(&text);

	if (!word || !parse_amount(word, &site->bytes, &site->negative, &site->rounded))
		return MATCH_NONE;
	if (!(word = next_word(&text)))
		return MATCH_START;
	if (!parse_amount(word, &site->calls, &calls_negative, &calls_rounded))
		return MATCH_NONE;
	if (calls_negative)
		site->calls = 0;
	if (!(site->place = next_word(&text)))
		return MATCH_START;
	if (!is_place(site->place))
		return MATCH_NONE;
	word = next_word(&text);
	if (streq(parser_after_module(word), "")) {
		word[strlen(word) - 1] = '\0';
		site->module = word + 1;
		word = next_word(&text);
	}
	if (!word)
		return MATCH_START;
	site->function = after_text(word, "func:");
	return site->function && *site->function && !strchr(word, '[') ? MATCH_WHOLE : MATCH_NONE;
}

static void add_site(struct parser *parser, const struct site *site)
{
	AUTO_FREE char *frame = xasprintf("%s %s", site->function, site->place);
	struct dump *dump = parser->dump;

	parser_found(parser, DUMP_ALLOCINFO);
	dump->records++;
	dump->rounded |= site->rounded;
	dump->slab_twice |= site->bytes && streq(site->function, "alloc_slab_page");
	/* The per-CPU counters are summed without a lock, so a site can read below zero. */
	if (site->negative) {
		parser_tally(parser, &dump->negative);
		return;
	}
	frames_append(&parser->frames, frame, site->module);
	owner_stack_add(parser_end_stack(parser), site->bytes, site->calls);
}

/* Tries the line as the rest of what is held. */
static bool continue_site(struct parser *parser, const char *line)
{
	AUTO_FREE char *text = xasprintf("%s %s", buffer_text(&parser->wrapped), line);
	struct site site = { 0 };

	switch (parse_site(text, &site)) {
	case MATCH_WHOLE:
		parser->wrapped_lines.count = 0;
		parser_drop_held(parser);
		add_site(parser, &site);
		return true;
	case MATCH_START:
		parser_hold_line(parser, line);
		return true;
	default:
		return false;
	}
}

static bool take_line(struct parser *parser, const char *line)
{
	if (!*line)
		return false;
	if (starts_with(line, "allocinfo - version:")) {
		parser_found(parser, DUMP_ALLOCINFO);
		parser->dump->headers++;
		return true;
	}
	if (streq(line, "accurate:no"))
		return parser->dump->format;
	if (*line == '#')
		return strstr(line, "<size>") || parser->dump->headers;
	if (parser->wrapped.size && continue_site(parser, line))
		return true;
	if (parser->line_unended && parser->dump->format && !isdigit((unsigned char)*line))
		return parser->wrapped.size;
	parser_drop_held(parser);
	if (continue_site(parser, line))
		return true;
	if (!parser->line_unended || !parser->dump->format)
		return false;
	parser->dump->cut = CUT_LEFT_OUT;
	return true;
}

static void finish(struct parser *parser)
{
	if (parser->wrapped.size)
		parser->dump->cut = CUT_LEFT_OUT;
}

const struct dump_reader allocinfo_reader = { take_line, finish };
