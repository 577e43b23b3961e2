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
	uint64_t node;

	if (streq_any(word, FLAGS)) {
		area->has_flag = true;
		area->ioremap |= streq(word, "ioremap");
		area->coherent |= streq(word, "dma-coherent");
	} else if (starts_with(word, "pages=")) {
		return !parse_u64(after_text(word, "pages="), &area->pages);
	} else if (area->caller && !area->module && streq(parser_after_module(word), "")) {
		word[strlen(word) - 1] = '\0';
		area->module = word + 1;
	} else if (!area->caller && !area->has_flag && !strpbrk(word, "[=") &&
		   (strchr(word, '+') || starts_with(word, "0x"))) {
		area->caller = word;
	} else {
		return starts_with(word, "phys=") ||
		       after_text(parser_after_number(after_text(word, "N"), &node), "=");
	}
	return true;
}

/* Returns how many words it does not know, such as the flags of a later kernel, or -1. */
static int parse_area(char *text, struct area *area)
{
	int unknown = 0;

	if (!next_word(&text) || parse_u64(next_word(&text), &area->size))
		return -1;
	for (char *word; (word = next_word(&text));)
		unknown += !take_word(word, area);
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
	if (parsed) {
		add_area(parser, &area);
		parser->wrapped_lines.count = 0;
	}
	parser_drop_held(parser);
}

static bool continues_area(struct parser *parser, const char *line)
{
	AUTO_FREE char *text = xasprintf("%s %s", parser->wrapped.data, line);
	struct area area = { 0 };

	return parser->wrapped.size < MAX_LINE && !parse_area(text, &area);
}

static bool take_line(struct parser *parser, const char *line)
{
	uint64_t size;

	if (parser_after_number(parser_after_spaces(after_range(line)), &size))
		parser_found(parser, DUMP_VMALLOCINFO);
	if (!parser->dump->format || !*line)
		return false;
	if (after_range(line) || (parser->line_unended && *line == '0')) {
		end_area(parser, false);
	} else if (!parser->wrapped.size || !continues_area(parser, line)) {
		end_area(parser, false);
		return false;
	}
	parser_hold_line(parser, line);
	return true;
}

static void finish(struct parser *parser)
{
	end_area(parser, true);
	if (parser->dump->likely_page_size == parser->dump->page_size)
		parser->dump->likely_page_size = 0;
}

const struct dump_reader vmallocinfo_reader = { take_line, finish };
