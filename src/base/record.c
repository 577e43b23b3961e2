// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/record.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"

void escape_word(struct buffer *out, const char *bytes, size_t size)
{
	for (size_t at = 0; at < size;) {
		size_t end = at;

		while (end < size && bytes[end] > ' ' && bytes[end] <= '~' && bytes[end] != '\\')
			end++;
		buffer_append(out, bytes + at, end - at);
		if (end < size)
			buffer_printf(out, "\\x%02x", (unsigned char)bytes[end++]);
		at = end;
	}
}

size_t unescape_word(char *word)
{
	size_t size = 0;

	for (const char *at = word; *at; size++) {
		if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
		    isxdigit((unsigned char)at[3])) {
			word[size] = (char)strtoul((char[]){ at[2], at[3], '\0' }, NULL, 16);
			at += 4;
		} else {
			word[size] = *at++;
		}
	}
	word[size] = '\0';
	return size;
}

void record_begin(struct buffer *out, const char *type)
{
	buffer_puts(out, type);
}

void record_text(struct buffer *out, const char *key, const char *value)
{
	if (!value)
		return;
	buffer_puts(out, " ");
	buffer_puts(out, key);
	buffer_puts(out, "=");
	escape_word(out, value, strlen(value));
}

void record_number(struct buffer *out, const char *key, uint64_t value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, value);
	record_text(out, key, digits);
}

void record_end(struct buffer *out)
{
	buffer_puts(out, "\n");
}

static char *cut_comment(char *line)
{
	for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
		if (mark > line && (mark[-1] == ' ' || mark[-1] == '\t')) {
			mark[-1] = '\0';
			return mark;
		}
	}
	return NULL;
}

bool record_next(char **cursor, struct record *record)
{
	char *line, *word;

	do {
		line = next_line(cursor);
		if (!line)
			return false;
		record->comment = cut_comment(line);
		record->type = next_word(&line);
	} while (!record->type);

	record->count = 0;
	record->stray = NULL;
	while ((word = next_word(&line))) {
		char *value = strchr(word, '=');

		if (!value || record->count == RECORD_MAX_FIELDS) {
			record->stray = record->stray ?: word;
			continue;
		}
		*value++ = '\0';
		unescape_word(value);
		record->fields[record->count].key = word;
		record->fields[record->count++].value = value;
	}
	return true;
}

bool record_is(const struct record *record, const char *type)
{
	return streq(record->type, type);
}

const char *record_get(const struct record *record, const char *key)
{
	for (size_t i = 0; i < record->count; i++)
		if (streq(record->fields[i].key, key))
			return record->fields[i].value;
	return NULL;
}

bool record_get_number(const struct record *record, const char *key, uint64_t *value)
{
	return !parse_u64(record_get(record, key), value);
}

bool record_flag(const struct record *record, const char *key)
{
	return streq(record_get(record, key), "1");
}
