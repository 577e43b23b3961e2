// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * /proc/allocinfo: "bytes calls file:line [module] func:name", perhaps through sort and numfmt.
 * When memory runs out, the kernel logs its ten largest sites in the same way, with sizes like
 * "1.50 GiB".
 */
#include <ctype.h>

#include "base/parse.h"
#include "base/text.h"
#include "pages/parser.h"

#define LOG_HEADING "Memory allocations"
#define FIGURE "0123456789."
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

struct site {
	uint64_t bytes, calls;
	bool negative, rounded, logged, starts_line, inaccurate, has_more_words;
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

static bool starts_with_unit(const char *text)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const char *end = after_text(text, units[i]);

		if (end && (!*end || *end == ' '))
			return true;
	}
	return false;
}

/* Where "1.50 GiB" stands, after whatever dmesg, the journal or syslog put first. Or NULL. */
static char *find_logged_size(char *text)
{
	for (char *start = text, *end; (start = strpbrk(start, FIGURE)); start = end) {
		end = start + strspn(start, FIGURE);
		/* As one word. */
		if (starts_with_unit(after_text(end, " ")))
			return memmove(start + 1, start, (size_t)(end - start));
	}
	return NULL;
}

/* A last word that is wrong may be only the start of the right one. */
static enum match wrong_word(char *rest)
{
	return next_word(&rest) ? MATCH_NONE : MATCH_START;
}

static enum match parse_site(char *text, struct site *site)
{
	char *logged = find_logged_size(text), *word;
	bool calls_negative, calls_rounded;

	site->logged = logged;
	site->starts_line = logged == text + 1;
	text = logged ?: text;
	word = next_word(&text);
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
		return wrong_word(text);
	word = next_word(&text);
	if (streq(parser_after_module(word), "")) {
		word[strlen(word) - 1] = '\0';
		site->module = word + 1;
		word = next_word(&text);
	}
	if (!word)
		return MATCH_START;
	site->function = after_text(word, "func:");
	if (!site->function || !*site->function || strchr(word, '['))
		return wrong_word(text);
	word = next_word(&text);
	site->inaccurate = streq(word, "accurate:no");
	site->has_more_words = site->inaccurate ? next_word(&text) : word;
	return MATCH_WHOLE;
}

/* A log's lists are of different moments, so each replaces the last. So does a whole dump. */
static void forget_sites(struct parser *parser)
{
	struct dump *dump = parser->dump;

	owners_release(&dump->owners);
	map_release(&parser->show_stacks.by_number);
	parser->show_stacks = (struct show_stacks_state){ 0 };
	dump->records = parser->kept_bytes = 0;
	dump->rounded = dump->slab_twice = dump->profiling_off = false;
}

static void add_site(struct parser *parser, const struct site *site)
{
	AUTO_FREE char *frame = xasprintf("%s %s", site->function, site->place);
	struct allocinfo_state *state = &parser->allocinfo;
	uint64_t line = parser->wrapped_lines.first;
	struct dump *dump = parser->dump;
	struct owner_stack *stack;

	if (site->logged && dump->records && !dump->log_lists)
		return;
	/* Its size may have lost its first digits to the line above. */
	if (site->logged && site->starts_line && line == state->after_stray_figure)
		parser_tally_unread(parser, DUMP_ALLOCINFO);
	parser->wrapped_lines.count = 0;
	if (site->logged ? state->list_begins || !dump->log_lists : dump->log_lists) {
		forget_sites(parser);
		dump->log_lists = site->logged ? dump->log_lists + 1 : 0;
		dump->profiling_off = site->logged && state->profiling_off;
		state->under_heading = state->list_begins;
		state->list_begins = false;
	}
	dump->records++;
	dump->rounded |= site->rounded;
	dump->slab_twice |= site->bytes && streq(site->function, "alloc_slab_page");
	if (site->inaccurate)
		line_tally_add(&dump->inaccurate, line);
	/* The per-CPU counters are summed without a lock, so a site can read below zero. */
	if (site->negative) {
		line_tally_add(&dump->negative, line);
		return;
	}
	frames_append(&parser->frames, frame, site->module);
	stack = parser_end_stack(parser);
	if (site->logged && !state->under_heading && stack->bytes)
		line_tally_add(&state->repeated, line);
	owner_stack_add(stack, site->bytes, site->calls);
}

static void end_site(struct parser *parser)
{
	struct site site = { 0 };

	if (!parser->wrapped.size)
		return;
	if (parse_site(parser->wrapped.data, &site) == MATCH_WHOLE)
		add_site(parser, &site);
	else if (site.place && strpbrk(site.place, "/."))
		parser_tally_unread(parser, DUMP_ALLOCINFO);
	parser_drop_held(parser);
}

/* Holds the line if, joined to what is held, it gives `wanted`. */
static bool hold(struct parser *parser, const char *joint, const char *line, enum match wanted)
{
	AUTO_FREE char *text = xasprintf("%s%s%s", buffer_text(&parser->wrapped), joint, line);
	struct site site = { 0 };

	if (parse_site(text, &site) != wanted || (parser->wrapped.size && site.has_more_words))
		return false;
	/* Any word would pass for the rest of a function's name. */
	if (parser->wrapped.size && parser->allocinfo.holds_whole && !*joint &&
	    (!parser->after_widest || wanted != MATCH_WHOLE ||
	     site.function[strspn(site.function, NAME_CHARACTERS)]))
		return false;
	parser_hold_line(parser, joint, line);
	parser->allocinfo.holds_whole = wanted == MATCH_WHOLE;
	if (wanted == MATCH_WHOLE)
		parser_found(parser, DUMP_ALLOCINFO);
	return true;
}

static bool continue_site(struct parser *parser, const char *line)
{
	AUTO_FREE char *alone = xstrdup(line);
	struct site site = { 0 };

	if (!parser->wrapped.size || parser->wrapped.size >= MAX_LINE ||
	    (parse_site(alone, &site) && site.place && strpbrk(site.place, "/.") &&
	     site.place[0] != '['))
		return false;
	if (parser->line_unended && parser->allocinfo.holds_whole && isdigit((unsigned char)*line))
		return false;
	for (enum match wanted = MATCH_WHOLE; wanted != MATCH_NONE; wanted--)
		for (size_t i = 0; i < ARRAY_SIZE(JOINTS); i++)
			if (hold(parser, JOINTS[i], line, wanted))
				return true;
	return false;
}

/* Behind a long prefix, a line may end before the size has. */
static void keep_stray_figure(struct parser *parser, const char *line)
{
	struct allocinfo_state *state = &parser->allocinfo;
	const char *word = strrchr(line, ' ');

	if (word && sscanf(word, " %7[0-9.]", state->stray_figure) == 1 &&
	    streq(state->stray_figure, word + 1))
		state->after_stray_figure = parser->line_number + 1;
}

static bool begin_site(struct parser *parser, const char *line)
{
	const struct allocinfo_state *state = &parser->allocinfo;
	AUTO_FREE char *joined = NULL;

	if (parser->line_number == state->after_stray_figure && starts_with_unit(line)) {
		joined = xasprintf(" %s %s", state->stray_figure, line);
		line = joined;
	}
	return hold(parser, "", line, MATCH_WHOLE) || hold(parser, "", line, MATCH_START);
}

static bool take_line(struct parser *parser, const char *line)
{
	const char *heading = after_text(strstr(line, LOG_HEADING), LOG_HEADING);

	if (!*line)
		return false;
	if (continue_site(parser, line))
		return true;
	if (parser->line_unended && parser->dump->format && parser->wrapped.size &&
	    !parser->allocinfo.holds_whole)
		return true;
	end_site(parser);
	if (starts_with(line, "allocinfo - version:") && !strstr(line, "func:")) {
		parser_found(parser, DUMP_ALLOCINFO);
		parser->dump->headers++;
		return true;
	}
	if (streq(heading, ":") || starts_with(heading, " (profiling")) {
		parser->allocinfo.list_begins = true;
		parser->allocinfo.profiling_off = strstr(heading, " off)");
		return true;
	}
	if (*line == '#')
		return (strstr(line, "<size>") || parser->dump->headers) && !strstr(line, "func:");
	if (begin_site(parser, line))
		return true;
	keep_stray_figure(parser, line);
	if (!parser->line_unended || !parser->dump->format || !isdigit((unsigned char)*line))
		return false;
	parser->dump->cut = CUT_LEFT_OUT;
	return true;
}

static void finish(struct parser *parser)
{
	if (parser->allocinfo.holds_whole)
		end_site(parser);
	if (parser->wrapped.size)
		parser->dump->cut = CUT_LEFT_OUT;
}

static bool holds_size(const char *line)
{
	AUTO_FREE char *text = xstrdup(line);
	/* Or at the start of a line, as what is left of a wrapped record. */
	bool after_place = true;

	for (char *rest = text, *word; (word = next_word(&rest));) {
		if (after_place && starts_with(word, "func:"))
			return true;
		after_place =
			(is_place(word) && strchr(word, '/')) || (after_place && *word == '[');
	}
	return false;
}

const struct dump_reader allocinfo_reader = { take_line, finish, holds_size, "func:" };
