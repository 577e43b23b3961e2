// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a stream to lines, and from lines to the format that knows them. */
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/input.h"
#include "base/text.h"
#include "base/units.h"
#include "pages/pages.h"
#include "pages/parser.h"

#define MAX_KEPT_BYTES (512 * MIB)

static const struct dump_reader *const readers[] = {
	[DUMP_PAGE_OWNER] = &page_owner_reader,
	[DUMP_SHOW_STACKS] = &show_stacks_reader,
	[DUMP_ALLOCINFO] = &allocinfo_reader,
	[DUMP_VMALLOCINFO] = &vmallocinfo_reader,
};

static void parser_release(struct parser *parser)
{
	buffer_release(&parser->frames);
	buffer_release(&parser->last_frame);
	buffer_release(&parser->wrapped);
	free(parser->page_owner.recent);
	map_release(&parser->show_stacks.by_number);
}

static bool offer_line(struct parser *parser, const char *line)
{
	/* Stacks without counts may be there for the handles of a page_owner dump. */
	if (parser->dump->format == DUMP_SHOW_STACKS && !parser->show_stacks.has_counts &&
	    page_owner_reader.take_line(parser, line))
		return true;
	if (parser->dump->format)
		return readers[parser->dump->format]->take_line(parser, line);
	for (size_t format = DUMP_UNKNOWN + 1; format < ARRAY_SIZE(readers); format++)
		if (readers[format]->take_line(parser, line))
			return true;
	return false;
}

/* As when a web form or an unquoted variable has eaten the line ends. */
static bool has_two_records(const struct dump_reader *reader, const char *line)
{
	const char *first = strstr(line, reader->mark);

	return first && strstr(first + 1, reader->mark);
}

static void skip_line(struct parser *parser, const char *line)
{
	parser_tally(parser, &parser->dump->skipped);
	for (size_t format = DUMP_UNKNOWN + 1; format < ARRAY_SIZE(readers); format++)
		if (readers[format]->holds_size(line))
			parser_tally(parser, &parser->unread[format]);
}

static void take_line(struct parser *parser, char *line, size_t length)
{
	parser->line_number++;
	if (length > MAX_LINE || memchr(line, '\0', length)) {
		length = MIN(length, MAX_LINE);
		for (size_t i = 0; i < length; i++)
			line[i] = line[i] ?: ' ';
		line[length] = '\0';
		skip_line(parser, line);
		return;
	}
	line[length] = '\0';
	line = trim(line);
	if (!offer_line(parser, line) && *line)
		skip_line(parser, line);
	else if (parser->dump->format && has_two_records(readers[parser->dump->format], line))
		parser_tally(parser, &parser->unread[parser->dump->format]);
	parser->after_blank = !*line;
	parser->after_widest = length >= parser->widest;
	parser->widest = MAX(parser->widest, length);
}

/* Takes the whole lines, and returns the start of the rest. */
static char *take_lines(struct parser *parser, char *text, char *end)
{
	for (;;) {
		char *line_end;

		if (parser->dump->format == DUMP_PAGE_OWNER)
			text = page_owner_take_records(parser, text, end);
		line_end = memchr(text, '\n', (size_t)(end - text));
		if (!line_end)
			return text;
		take_line(parser, text, (size_t)(line_end - text));
		text = line_end + 1;
	}
}

static int read_lines(struct parser *parser, struct input *input, struct dump_progress *progress,
		      struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int more;

	do {
		char *end, *rest;
		size_t held;

		more = input_read(input, &text, error);
		end = memset(buffer_reserve(&text, PAGE_OWNER_OVERREAD), 0, PAGE_OWNER_OVERREAD);
		rest = take_lines(parser, text.data, end);
		/* Of an overlong line, keep only enough to know it for one. */
		held = end - rest > MAX_LINE ? MAX_LINE + 1 : (size_t)(end - rest);
		memmove(text.data, rest, held);
		buffer_truncate(&text, held);
		if (parser->kept_bytes > MAX_KEPT_BYTES)
			return error_set(error, -EFBIG, "its different stacks take over 512 MiB");
		if (progress)
			progress->report(progress, unpack_file_offset(input->unpacker),
					 parser->dump->records);
	} while (more > 0);
	parser->line_unended = text.size;
	if (text.size)
		take_line(parser, text.data, text.size);
	return more;
}

/* A total that may lack records is worse than none. */
static int check_total(const struct parser *parser, struct error *error)
{
	const struct line_tally *unread = &parser->unread[parser->dump->format];

	if (unread->count)
		return error_set(
			error, -EINVAL,
			"line %" PRIu64
			" is part of a record that is cut off, prefixed, run together or "
			"garbled (%" PRIu64 " such line%s), so the total would be wrong. "
			"Mend or delete such lines, or save the dump again straight to a file",
			unread->first, unread->count, plural(unread->count));
	if (parser->allocinfo.repeated.count)
		return error_set(
			error, -EINVAL,
			"line %" PRIu64 " names a call site again, so the log holds several "
			"lists. Keep their 'Memory allocations' headings, or only one list",
			parser->allocinfo.repeated.first);
	if (parser->dump->owners.total_bytes > INT64_MAX)
		return error_set(error, -ERANGE,
				 "its sizes add up to over 8 EiB, so it is damaged");
	return 0;
}

int dump_read(int fd, struct dump *dump, struct dump_progress *progress, struct error *error)
{
	AUTO_INPUT struct input input = input_new(fd, -1);
	CLEANUP(parser_release) struct parser parser = { .dump = dump };
	int err;

	if (!dump->page_size)
		dump->page_size = input.from_kernel ? (uint64_t)sysconf(_SC_PAGESIZE) : 4 * KIB;
	err = read_lines(&parser, &input, progress, error);
	dump->files = input.files;
	dump->has_trailer = unpack_has_trailer(input.unpacker);
	dump->compression_cut = err == -ENODATA && parser.line_number;
	if (err && !dump->compression_cut)
		return err;
	if (!parser.line_number)
		return error_set(error, -EINVAL, "it is empty");
	if (!dump->format)
		return error_set(
			error, -EINVAL,
			"it is not a page_owner, show_stacks, allocinfo or vmallocinfo dump");
	readers[dump->format]->finish(&parser);
	owners_sum(&dump->owners);
	return check_total(&parser, error);
}
