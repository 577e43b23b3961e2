// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <ctype.h>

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

bool is_one_of(const char *word, const char *words)
{
	while (word && words && *words) {
		size_t length = strcspn(words, " ");

		if (!strncmp(word, words, length) && !word[length])
			return true;
		words += length + (words[length] == ' ');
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

static bool is_harmless(uint32_t point)
{
	static const uint32_t barred[][2] = {
		{ 0, 0x1f },	    { 0x7f, 0x9f },	      { 0x61c, 0x61c },
		{ 0x200e, 0x200f }, { 0x2028, 0x202e },	      { 0x2066, 0x2069 },
		{ 0xd800, 0xdfff }, { 0x110000, UINT32_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(barred); i++)
		if (point >= barred[i][0] && point <= barred[i][1])
			return false;
	return true;
}

/* The length of the character at `text`, or 0 if it must be escaped. */
static size_t harmless_length(const unsigned char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = (size_t)__builtin_clz(~((uint32_t)*text << 24));
	uint32_t point;

	if (!length)
		return is_harmless(*text);
	if (length == 1 || length > 4)
		return 0;
	point = *text & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	return point >= smallest[length] && is_harmless(point) ? length : 0;
}

char *text_printable(const char *text)
{
	struct buffer safe = { 0 };

	for (const unsigned char *at = (const unsigned char *)text; *at;) {
		size_t run = 0, length;

		while ((length = harmless_length(at + run)))
			run += length;
		buffer_append(&safe, at, run);
		at += run;
		if (*at)
			buffer_printf(&safe, "\\x%02x", *at++);
	}
	return buffer_take(&safe);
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
