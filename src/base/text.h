/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

/* In these four, NULL matches nothing. */
bool streq(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether `word` stands in `text` between spaces. */
bool has_word(const char *text, const char *word);

/* What follows `prefix`, if the text starts with it. Inline, as `pages` calls it for each line. */
static inline const char *after_text(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return text && !strncmp(text, prefix, length) ? text + length : NULL;
}

/* What follows the last slash. */
const char *last_component(const char *path);
/* Cuts trailing white space in place and returns the first character that is not. */
char *trim(char *text);
/* Ends the line at `*cursor` in place, without its CR or LF, and moves on. NULL after the last. */
char *next_line(char **cursor);
/* The same for the next run of characters that are not spaces or tabs. */
char *next_word(char **cursor);

#define for_each_line(line, text) \
	for (char *line##_rest = (text), *line; (line = next_line(&line##_rest));)

/*
 * Valid UTF-8 on one line, safe for a terminal. Control characters, invalid bytes and the marks
 * that reorder text become \xNN.
 */
NEVER_NULL char *text_printable(const char *text);
/* The same, but only ASCII unless the locale is a UTF-8 one. */
NEVER_NULL char *text_printable_in_locale(const char *text);
/* One word for a POSIX shell, quoted only if it needs to be. */
NEVER_NULL char *text_shell_word(const char *text);
/* For qsort() over strings: mlx5_2 comes before mlx5_10. */
int compare_names(const void *a, const void *b);
