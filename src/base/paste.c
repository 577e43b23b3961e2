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

int paste_normalize(struct buffer *text)
{
	const char *start = buffer_text(text);
	size_t kept = 0;

	if ((starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff")) &&
	    convert_utf16(text))
		return -EILSEQ;
	for (size_t at = starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0; at < text->size; at++) {
		char byte = text->data[at], next = text->data[at + 1];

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
