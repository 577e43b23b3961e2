// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <langinfo.h>

#include "base/buffer.h"

bool streq(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

bool starts_with(const char *text, const char *prefix)
{
	return text && prefix && !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	return text && suffix && strlen(text) >= strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

bool has_word(const char *text, const char *word)
{
	while (word && text && *text) {
		size_t length = strcspn(text, " ");

		if (!strncmp(word, text, length) && !word[length])
			return true;
		text += length + (text[length] == ' ');
	}
	return false;
}

const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *next_line(char **cursor)
{
	char *line = *cursor, *end;

	if (!line || !*line)
		return NULL;
	end = strchrnul(line, '\n');
	*cursor = end + (*end == '\n');
	while (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line;
}

char *next_word(char **cursor)
{
	char *word = *cursor + strspn(*cursor, " \t");
	char *end = word + strcspn(word, " \t");

	*cursor = end + (*end != '\0');
	*end = '\0';
	return *word ? word : NULL;
}

/* Of a character beyond ASCII. */
static bool is_harmless(uint32_t point)
{
	static const uint32_t barred[][2] = {
		{ 0, 0x9f },
		{ 0x61c, 0x61c },
		{ 0x200e, 0x200f },
		{ 0x2028, 0x202e },
		{ 0x2066, 0x2069 },
		{ 0xd800, 0xdfff },
		{ 0x110000, UINT32_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(barred); i++)
		if (point >= barred[i][0] && point <= barred[i][1])
			return false;
	return true;
}

/*
 * The length of the character at `text`, or 0 if it must be escaped. Unlike mbrtowc(), iconv needs
 * no locale, and libc has this conversion built in.
 */
static size_t harmless_length(const char *text, bool ascii_only)
{
	static _Thread_local iconv_t decoder;
	wchar_t point = 0;
	char *in = (char *)text, *out = (char *)&point;
	size_t in_left, out_left = sizeof(point);

	if (isascii(*text) || ascii_only)
		return *text >= ' ' && *text <= '~';
	decoder = decoder ?: iconv_open("WCHAR_T", "UTF-8");
	in_left = strnlen(text, 4);
	if (decoder != (iconv_t)-1)
		iconv(decoder, &in, &in_left, &out, &out_left);
	return is_harmless((uint32_t)point) ? (size_t)(in - text) : 0;
}

static char *escape(const char *text, bool ascii_only)
{
	struct buffer safe = { 0 };

	while (*text) {
		size_t run = 0, length;

		while ((length = harmless_length(text + run, ascii_only)))
			run += length;
		buffer_append(&safe, text, run);
		text += run;
		if (*text)
			buffer_printf(&safe, "\\x%02x", (unsigned char)*text++);
	}
	return buffer_take(&safe);
}

char *text_printable(const char *text)
{
	return escape(text, false);
}

char *text_printable_in_locale(const char *text)
{
	return escape(text, !streq(nl_langinfo(CODESET), "UTF-8"));
}

char *text_shell_word(const char *text)
{
	struct buffer word = { 0 };
	bool plain = *text;

	for (const char *at = text; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("_-.:/,+@%", *at);
	if (plain)
		return xstrdup(text);
	buffer_puts(&word, "'");
	for (; *text; text++) {
		if (*text == '\'')
			buffer_puts(&word, "'\\''");
		else
			buffer_append(&word, text, 1);
	}
	buffer_puts(&word, "'");
	return buffer_take(&word);
}

int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}
