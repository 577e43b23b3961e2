// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/paste.h"

#include <errno.h>
#include <iconv.h>

#include "base/text.h"

static int convert_utf16(struct buffer *text)
{
	size_t capacity = 2 * text->size + 1, in_left = text->size, out_left = capacity - 1;
	AUTO_FREE char *utf8 = xcalloc(capacity, 1);
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	char *in = text->data, *out = utf8;
	size_t result;

	if (converter == (iconv_t)-1)
		return -EILSEQ;
	result = iconv(converter, &in, &in_left, &out, &out_left);
	iconv_close(converter);
	if (result == (size_t)-1)
		return -EILSEQ;
	buffer_truncate(text, 0);
	buffer_append(text, utf8, (size_t)(out - utf8));
	return 0;
}

/* The length of the escape that sets a colour or clears the line, as grep --color writes them. */
static size_t colour_length(const char *at)
{
	size_t length;

	if (at[0] != '\033' || at[1] != '[')
		return 0;
	length = 2 + strspn(at + 2, "0123456789;");
	return at[length] == 'm' || at[length] == 'K' ? length + 1 : 0;
}

const char *paste_compression(const struct buffer *text)
{
	static const char *const magic[][2] = {
		{ "\x1f\x8b", "gzip" },
		{ "\3757zXZ", "xz" },
		{ "\x28\xb5\x2f\xfd", "zstd" },
		{ "BZh91AY", "bzip2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(magic); i++)
		if (starts_with(text->data, magic[i][0]))
			return magic[i][1];
	return NULL;
}

int paste_normalize(struct buffer *text)
{
	const char *start = buffer_text(text);
	size_t kept = 0;

	if ((starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff")) &&
	    convert_utf16(text))
		return -EILSEQ;
	for (size_t at = starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0; at < text->size; at++) {
		char byte = text->data[at], next = text->data[at + 1];
		size_t colour = colour_length(text->data + at);

		if (colour) {
			at += colour - 1;
			continue;
		}
		if (byte == '\r' && (next == '\n' || next == '\r'))
			continue;
		if (byte == '\xc2' && next == '\xa0') {
			byte = ' ';
			at++;
		}
		text->data[kept++] = (char)(byte == '\r' ? '\n' : byte);
	}
	buffer_truncate(text, kept);
	return 0;
}

char *paste_unquote(char *line)
{
	return trim(line + strspn(line, "> \t"));
}
