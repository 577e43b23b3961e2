// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/text.h"
#include "base/units.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	LONGEST_COLOUR = 64,
	STRIDE = 128,
};

static void decoder_release(struct decoder *decoder)
{
	if (decoder->utf16)
		iconv_close(decoder->utf16);
	buffer_release(&decoder->undecoded);
	buffer_release(&decoder->untidied);
	*decoder = (struct decoder){ 0 };
}

/* Converts `text` from `start` on. A character that a block's end divides waits for the next. */
static int convert(struct decoder *decoder, struct buffer *text, size_t start, bool last)
{
	struct buffer *undecoded = &decoder->undecoded;
	size_t in_left, out_left;
	char *in, *out;
	bool broken;

	buffer_append(undecoded, text->data + start, text->size - start);
	buffer_truncate(text, start);
	in = undecoded->data;
	in_left = undecoded->size;
	out_left = 2 * in_left;
	out = buffer_reserve(text, out_left);
	broken = iconv(decoder->utf16, &in, &in_left, &out, &out_left) == (size_t)-1 &&
		 (last || errno != EINVAL);
	buffer_commit(text, 2 * undecoded->size - out_left);
	memmove(undecoded->data, in, in_left);
	buffer_truncate(undecoded, in_left);
	return broken ? -EILSEQ : 0;
}

/* The length of the escape that sets a colour or clears the line, as grep --color writes them. */
static size_t colour_length(const char *at)
{
	size_t length;

	if (at[0] != '\033' || at[1] != '[')
		return 0;
	length = 2 + strspn(at + 2, "0123456789;");
	return length < LONGEST_COLOUR && (at[length] == 'm' || at[length] == 'K') ? length + 1 : 0;
}

/* Whether STRIDE bytes have only line ends and printable ASCII other than the quote mark. */
static bool is_plain(const char *text)
{
	/* In vectors, because benchmarks/pages leaves little time for one more pass. */
	signed char bytes __attribute__((vector_size(16)));
	__typeof__(bytes) found = { 0 };
	uint64_t halves[2];

#pragma GCC unroll 8
	for (size_t at = 0; at < STRIDE; at += sizeof(bytes)) {
		memcpy(&bytes, text + at, sizeof(bytes));
		found |= ((bytes < ' ') ^ (bytes == '\n')) | (bytes == '>');
	}
	memcpy(halves, &found, sizeof(halves));
	return !(halves[0] | halves[1]);
}

/* The length of the whole lines at `text` that need no tidying, or somewhat less. */
static size_t plain_length(const char *text, const char *end)
{
	const char *at = text;

	while (end - at >= STRIDE && is_plain(at))
		at += STRIDE;
	at = memrchr(text, '\n', (size_t)(at - text));
	return at ? (size_t)(at + 1 - text) : 0;
}

/* Tidies `text` from `start` on. What may be the start of a longer sequence waits. */
static void tidy(struct decoder *decoder, struct buffer *text, size_t start, bool last)
{
	char *at = text->data + start, *end = text->data + text->size, *kept = at;

	for (; at < end; at++) {
		size_t colour = colour_length(at);
		char byte = *at;

		if (!last && end - at <= LONGEST_COLOUR && byte && strchr("\r\033\xc2\xef", byte))
			break;
		if (colour) {
			at += colour - 1;
			continue;
		}
		if (byte == '\xef' && decoder->place != IN_TEXT &&
		    starts_with(at, BYTE_ORDER_MARK)) {
			at += strlen(BYTE_ORDER_MARK) - 1;
			continue;
		}
		/* A terminal's log has CR CR LF. Without the LF, two are a blank line. */
		if (byte == '\r' && at[1 + (at[1] == '\r')] == '\n')
			continue;
		if (byte == '\xc2' && at[1] == '\xa0') {
			byte = ' ';
			at++;
		}
		if (byte == '\r' || byte == '\n')
			decoder->place = IN_MARGIN;
		else if (byte == '>' && decoder->place != IN_TEXT && !decoder->keeps_quote_marks)
			decoder->place = IN_QUOTE_MARKS;
		else if (byte != ' ' && byte != '\t')
			decoder->place = IN_TEXT;
		if (decoder->place != IN_QUOTE_MARKS)
			*kept++ = (char)(byte == '\r' ? '\n' : byte);
		if (byte == '\n') {
			size_t plain = plain_length(at + 1, end);

			if (kept != at + 1)
				memmove(kept, at + 1, plain);
			kept += plain;
			at += plain;
		}
	}
	buffer_append(&decoder->untidied, at, (size_t)(end - at));
	buffer_truncate(text, (size_t)(kept - text->data));
}

/* `text` has what was left untidied from `start` on, and then new bytes from `fresh` on. */
static int decode(struct decoder *decoder, struct buffer *text, size_t start, size_t fresh,
		  bool last)
{
	const char *first = buffer_text(text) + fresh;
	int err;

	if (!decoder->started &&
	    (starts_with(first, "\xff\xfe") || starts_with(first, "\xfe\xff"))) {
		iconv_t utf16 = iconv_open("UTF-8", "UTF-16");

		if (utf16 == (iconv_t)-1)
			return -EILSEQ;
		decoder->utf16 = utf16;
	}
	decoder->started = true;
	err = decoder->utf16 ? convert(decoder, text, fresh, last) : 0;
	tidy(decoder, text, start, last);
	return err;
}

int input_decode(struct buffer *text)
{
	CLEANUP(decoder_release) struct decoder decoder = { .keeps_quote_marks = true };

	return decode(&decoder, text, 0, 0, true);
}

struct input input_new(int fd, int patience_ms)
{
	struct statfs status = { 0 };

	fstatfs(fd, &status);
	return (struct input){
		.unpacker = unpack_new(fd, patience_ms),
		.from_kernel = status.f_type == PROC_SUPER_MAGIC || status.f_type == SYSFS_MAGIC ||
			       status.f_type == DEBUGFS_MAGIC,
	};
}

void input_release(struct input *input)
{
	unpack_free(input->unpacker);
	decoder_release(&input->decoder);
}

int input_next(struct input *input, struct unpack_entry *entry, struct error *error)
{
	int found = unpack_next(input->unpacker, entry, error);

	decoder_release(&input->decoder);
	input->size = 0;
	/* macOS adds a "._" file beside each one that it packs. */
	input->in_file = found > 0 && entry->type == S_IFREG &&
			 !(entry->path && starts_with(last_component(entry->path), "._"));
	input->files += input->in_file;
	return found;
}

/* Returns the size of the block before it was decoded. */
static ssize_t read_block(struct input *input, struct buffer *text, struct error *error)
{
	struct buffer *untidied = &input->decoder.untidied;
	size_t start = text->size, fresh = start + untidied->size;
	ssize_t got;

	buffer_append(text, untidied->data, untidied->size);
	buffer_truncate(untidied, 0);
	got = unpack_read(input->unpacker, text, error);
	input->in_file = got > 0;
	input->size += got > 0 ? (uint64_t)got : 0;
	if (!input->from_kernel && decode(&input->decoder, text, start, fresh, got <= 0) &&
	    got >= 0)
		return error_set(error, -EILSEQ, "its UTF-16 text is truncated or damaged");
	return got;
}

int input_read_entry(struct input *input, size_t limit, struct buffer *text, struct error *error)
{
	ssize_t got = 0;

	while (got >= 0 && input->in_file && input->size <= limit)
		got = read_block(input, text, error);
	return got < 0 ? (int)got : 0;
}

int input_read(struct input *input, struct buffer *text, struct error *error)
{
	struct unpack_entry entry;
	ssize_t got;

	if (!input->in_file) {
		bool unended = text->size && text->data[text->size - 1] != '\n';
		int found = input_next(input, &entry, error);

		buffer_puts(text, unended && input->in_file && input->files > 1 ? "\n" : "");
		return found;
	}
	got = read_block(input, text, error);
	return got < 0 ? (int)got : 1;
}

int input_open(const char *path, struct error *error)
{
	int fd = streq(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
				    open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? error_errno(error, -errno, "cannot open it") : fd;
}

int input_read_path(const char *path, size_t limit, struct buffer *text, struct error *error)
{
	AUTO_CLOSE int fd = input_open(path, error);
	int more = fd < 0 ? fd : 1;
	AUTO_INPUT struct input input = input_new(fd, -1);

	while (more > 0 && input.size <= limit && text->size <= limit)
		more = input_read(&input, text, error);
	if (more > 0)
		return error_set(error, -EFBIG, "larger than the limit of %s",
				 format_bytes(limit).text);
	return more;
}

const char *input_name(const char *path)
{
	return streq(path, "-") ? "standard input" : path;
}
