// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a stream to lines, and from lines to the format that knows them. */
#include <errno.h>

#include "base/paste.h"
#include "base/text.h"
#include "pages/pages.h"
#include "pages/parser.h"
#include "pages/stream.h"

/* Small enough to stay in the cache between the read and the scan. */
#define BLOCK_SIZE (128 * KIB)
#define MAX_KEPT_BYTES (512 * MIB)
#define MAX_CONVERTED_BYTES (64 * MIB)

static const struct dump_reader *const readers[] = {
	[DUMP_PAGE_OWNER] = &page_owner_reader,
	[DUMP_SHOW_STACKS] = &show_stacks_reader,
	[DUMP_ALLOCINFO] = &allocinfo_reader,
	[DUMP_VMALLOCINFO] = &vmallocinfo_reader,
};

DEFINE_CLEANUP(struct stream *, stream_close)

static void parser_release(struct parser *parser)
{
	buffer_release(&parser->frames);
	buffer_release(&parser->wrapped);
	free(parser->page_owner.recent);
	map_release(&parser->show_stacks.by_number);
}

static bool offer_line(struct parser *parser, const char *line)
{
	if (parser->dump->format)
		return readers[parser->dump->format]->take_line(parser, line);
	for (size_t format = DUMP_UNKNOWN + 1; format < ARRAY_SIZE(readers); format++)
		if (readers[format]->take_line(parser, line))
			return true;
	return false;
}

/* Such as grep --color leaves. */
static void drop_colours(char *line)
{
	char *kept = line;

	while (*line) {
		const char *code = after_text(line, "\033[");
		size_t length = code ? strspn(code, "0123456789;") : 0;

		if (code && (code[length] == 'm' || code[length] == 'K'))
			line += 3 + length;
		else
			*kept++ = *line++;
	}
	*kept = '\0';
}

static void take_line(struct parser *parser, char *line, size_t length)
{
	AUTO_BUFFER struct buffer cleaned = { 0 };

	parser->line_number++;
	if (length > MAX_LINE || memchr(line, '\0', length)) {
		parser_tally(parser, &parser->dump->skipped);
		return;
	}
	line[length] = '\0';
	/* The first bytes of a byte order mark and of a no-break space. */
	if (*line == '\xef' || memchr(line, '\xc2', length)) {
		buffer_append(&cleaned, line, length);
		if (!paste_normalize(&cleaned))
			line = buffer_text(&cleaned);
	}
	if (strchr(line, '\033'))
		drop_colours(line);
	line = paste_unquote(line);
	if (!offer_line(parser, line) && *line)
		parser_tally(parser, &parser->dump->skipped);
	parser->after_blank = !*line;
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

static void take_last_line(struct parser *parser, char *text, size_t length)
{
	parser->line_unended = length;
	if (length)
		take_line(parser, text, length);
}

/* UTF-16, as PowerShell saves it, or lines that end in CR alone. */
static bool needs_conversion(const char *text, size_t size)
{
	return starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff") ||
	       (memchr(text, '\r', size) && !memchr(text, '\n', size));
}

static int read_converted(struct parser *parser, struct stream *stream, char *block, ssize_t got,
			  struct error *error)
{
	static const char padding[PAGE_OWNER_OVERREAD + 1];
	AUTO_BUFFER struct buffer text = { 0 };
	char *rest, *end;

	for (; got > 0; got = stream_read(stream, block, BLOCK_SIZE, error)) {
		buffer_append(&text, block, (size_t)got);
		if (text.size > MAX_CONVERTED_BYTES)
			return error_set(error, -EFBIG,
					 "above 64 MiB it must be UTF-8 with LF or CRLF line ends");
	}
	if (got < 0)
		return (int)got;
	if (paste_normalize(&text))
		return error_set(error, -EILSEQ, "its UTF-16 is damaged");
	buffer_append(&text, padding, sizeof(padding));
	end = text.data + text.size - sizeof(padding);
	rest = take_lines(parser, text.data, end);
	take_last_line(parser, rest, (size_t)(end - rest));
	return 0;
}

/* A pipe may give a few bytes at a time, and the encoding cannot be told from those. */
static ssize_t read_start(struct stream *stream, char *block, struct error *error)
{
	size_t size = 0;

	while (size < MAX_LINE && !memchr(block, '\n', size)) {
		ssize_t got = stream_read(stream, block + size, BLOCK_SIZE, error);

		if (got < 0)
			return got;
		if (!got)
			break;
		size += (size_t)got;
	}
	return (ssize_t)size;
}

static int read_lines(struct parser *parser, struct stream *stream, struct dump_progress *progress,
		      struct error *error)
{
	AUTO_FREE char *block = xcalloc(MAX_LINE + 1 + BLOCK_SIZE + 1 + PAGE_OWNER_OVERREAD, 1);
	ssize_t got = read_start(stream, block, error);
	size_t held = 0;

	if (got > 0 && needs_conversion(block, (size_t)got))
		return read_converted(parser, stream, block, got, error);
	for (; got > 0; got = stream_read(stream, block + held, BLOCK_SIZE, error)) {
		char *end = block + held + got, *rest;

		*end = '\0';
		rest = take_lines(parser, block, end);
		/* Of an overlong line, keep only enough to know it for one. */
		held = end - rest > MAX_LINE ? MAX_LINE + 1 : (size_t)(end - rest);
		memmove(block, rest, held);
		if (parser->kept_bytes > MAX_KEPT_BYTES)
			return error_set(error, -EFBIG, "its different stacks take over 512 MiB");
		if (progress)
			progress->report(progress, stream_file_bytes(stream),
					 parser->dump->records);
	}
	if (!got)
		take_last_line(parser, block, held);
	return (int)got;
}

int dump_read(int fd, struct dump *dump, struct dump_progress *progress, struct error *error)
{
	CLEANUP(stream_close_pointer) struct stream *stream = NULL;
	CLEANUP(parser_release) struct parser parser = { .dump = dump };
	int err = stream_open(fd, &stream, error);

	if (!err)
		err = read_lines(&parser, stream, progress, error);
	if (err)
		return err;
	dump->compression_cut = stream_was_cut(stream);
	if (!parser.line_number)
		return error_set(error, -EINVAL, "%s",
				 dump->compression_cut ?
					 "its compressed data is cut before any text" :
					 "it is empty");
	if (!dump->format)
		return error_set(
			error, -EINVAL,
			"it is not a page_owner, show_stacks, allocinfo or vmallocinfo dump");
	readers[dump->format]->finish(&parser);
	owners_sum(&dump->owners);
	if (dump->owners.total_bytes > INT64_MAX)
		return error_set(error, -ERANGE,
				 "its sizes add up to over 8 EiB, so it is damaged");
	return 0;
}
