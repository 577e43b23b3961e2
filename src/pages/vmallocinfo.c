// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* /proc/vmallocinfo: "0xstart-0xend size [caller [module]] [pages=N] [phys=X] flags [N0=n]" */
#include <sys/param.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "pages/parser.h"

#define FLAGS                                                                                   \
	"ioremap", "sparse", "vmalloc", "vmap", "user", "dma-coherent", "vpages", "vm_map_ram", \
		"unpurged", "vm_area"
struct area {
	uint64_t size, pages;
	bool has_flag, ioremap, coherent;
	bool needs_flag;	  /* it has a word that the kernel never prints last */
	const char *last_unknown; /* its last word, unless that is understood */
	const char *caller, *module;
};

/* The addresses say nothing: they may be hashed, zeroed, or "(____ptrval____)". */
static const char *after_range(const char *line)
{
	size_t length = strcspn(line, " \t");

	return starts_with(line, "0x") && memmem(line, length, "-0x", 3) ? line + length : NULL;
}

static bool take_word(char *word, struct area *area)
{
	uint64_t number;

	if (streq_any(word, FLAGS)) {
		area->has_flag = true;
		area->ioremap |= streq(word, "ioremap");
		area->coherent |= streq(word, "dma-coherent");
	} else if (starts_with(word, "pages=")) {
		area->needs_flag = true;
		return !parse_u64(after_text(word, "pages="), &area->pages);
	} else if (starts_with(word, "phys=")) {
		area->needs_flag = true;
		return !parse_hex(after_text(word, "phys="), &number);
	} else if (area->caller && !area->module && streq(parser_after_module(word), "")) {
		word[strlen(word) - 1] = '\0';
		area->module = word + 1;
	} else if (!area->caller && !area->has_flag && !strpbrk(word, "[=") &&
		   (strchr(word, '+') || starts_with(word, "0x"))) {
		area->caller = word;
	} else {
		return !parse_u64(
			after_text(parser_after_number(after_text(word, "N"), &number), "="),
			&number);
	}
	return true;
}

/* Returns how many words it does not know, such as the flags of a later kernel, or -1. */
static int parse_area(char *text, struct area *area)
{
	int unknown = 0;

	if (!next_word(&text) || parse_u64(next_word(&text), &area->size))
		return -1;
	for (char *word; (word = next_word(&text));) {
		area->last_unknown = take_word(word, area) ? NULL : word;
		unknown += !!area->last_unknown;
	}
	return unknown;
}

/* An area is its pages and one guard page, which gives the page size away. */
static void check_page_size(struct dump *dump, const struct area *area)
{
	uint64_t size = area->pages < UINT32_MAX ? area->size / (area->pages + 1) : 0;

	if (size >= 4 * KIB && powerof2(size) && size * (area->pages + 1) == area->size &&
	    (!dump->likely_page_size || size < dump->likely_page_size))
		dump->likely_page_size = size;
}

static void add_area(struct parser *parser, const struct area *area)
{
	struct dump *dump = parser->dump;
	uint64_t unguarded = area->size - MIN(area->size, dump->page_size);
	uint64_t bytes = area->pages ? parser_page_bytes(parser, area->pages) : unguarded;

	dump->records++;
	if (area->ioremap) {
		dump->ioremap_bytes = add_saturating(dump->ioremap_bytes, area->size);
		return;
	}
	/* A coherent buffer behind an IOMMU is RAM of its own, though it has no count of pages. */
	if (!area->pages && !area->coherent) {
		dump->other_mapped_bytes = add_saturating(dump->other_mapped_bytes, area->size);
		return;
	}
	if (area->pages)
		check_page_size(dump, area);
	if (area->caller)
		frames_append(&parser->frames, area->caller, area->module);
	/* The one frame that the kernel keeps is its DMA layer's, not the driver's. */
	if (area->coherent && !area->module)
		dump->unnamed_dma_bytes = add_saturating(dump->unnamed_dma_bytes, bytes);
	owner_stack_add(parser_end_stack(parser), bytes, 1);
}

/* "name+0x1f/0x80", or the address of code that has been unloaded. */
static bool is_whole_caller(const char *caller)
{
	uint64_t number;

	return caller && !parse_hex(last_component(caller), &number);
}

/* As by a pager that does not wrap. An area may well have no flag, or one of a later kernel. */
static bool is_cut_off(const struct area *area)
{
	static const char *const words[] = { FLAGS, "pages=", "phys=" };

	if (area->has_flag)
		return false;
	for (size_t i = 0; area->last_unknown && i < ARRAY_SIZE(words); i++)
		if (starts_with(words[i], area->last_unknown))
			return true;
	/* A pager may mark the cut with '>' or '$'. */
	return area->needs_flag || !is_whole_caller(area->caller) ||
	       (area->last_unknown && strpbrk(area->last_unknown, "[>$"));
}

static void end_area(struct parser *parser, bool last)
{
	struct area area = { 0 };
	bool parsed;

	if (!parser->wrapped.size)
		return;
	parsed = parse_area(parser->wrapped.data, &area) >= 0;
	/* A flag follows the count of pages, which is whole only then. */
	if (last && parser->line_unended && !area.has_flag) {
		parser->dump->cut = CUT_LEFT_OUT;
		return;
	}
	if (!parsed || is_cut_off(&area)) {
		parser_tally_unread(parser, DUMP_VMALLOCINFO);
	} else {
		add_area(parser, &area);
		if (!area.has_flag)
			line_tally_add(&parser->vmallocinfo.flagless, parser->wrapped_lines.first);
		parser->vmallocinfo.shows_flags |= area.caller && area.has_flag;
		parser->wrapped_lines.count = 0;
	}
	parser_drop_held(parser);
}

static bool continue_area(struct parser *parser, const char *line)
{
	if (!parser->wrapped.size || parser->wrapped.size >= MAX_LINE)
		return false;
	/* A line of several words may be wrapped again, inside its last. */
	for (int open_end = 0; open_end <= !!strchr(line, ' '); open_end++) {
		for (size_t i = 0; i < ARRAY_SIZE(JOINTS); i++) {
			AUTO_FREE char *text =
				xasprintf("%s%s%s", parser->wrapped.data, JOINTS[i], line);
			struct area area = { 0 };

			if (parse_area(text, &area) == open_end &&
			    !!area.last_unknown == open_end) {
				parser_hold_line(parser, JOINTS[i], line);
				return true;
			}
		}
	}
	return false;
}

static bool take_line(struct parser *parser, const char *line)
{
	bool begins = after_range(line);
	uint64_t size;

	if (parser_after_number(parser_after_spaces(after_range(line)), &size))
		parser_found(parser, DUMP_VMALLOCINFO);
	if (!parser->dump->format || !*line)
		return false;
	begins |= parser->line_unended && (streq(line, "0") || starts_with(line, "0x"));
	if (!begins && continue_area(parser, line))
		return true;
	end_area(parser, false);
	if (begins)
		parser_hold_line(parser, "", line);
	return begins;
}

static bool holds_size(const char *line)
{
	uint64_t pages;

	return parser_after_number(after_text(strstr(line, " pages="), " pages="), &pages) ||
	       parser_after_number(after_text(line, "pages="), &pages) ||
	       ends_with(line, " dma-coherent") || streq(line, "dma-coherent");
}

static void finish(struct parser *parser)
{
	end_area(parser, true);
	/* Nearly every area has a flag, so the columns after the caller were taken off. */
	if (!parser->vmallocinfo.shows_flags && !parser->unread[DUMP_VMALLOCINFO].count)
		parser->unread[DUMP_VMALLOCINFO] = parser->vmallocinfo.flagless;
	if (parser->dump->likely_page_size == parser->dump->page_size)
		parser->dump->likely_page_size = 0;
}

const struct dump_reader vmallocinfo_reader = { take_line, finish, holds_size, "-0x" };
