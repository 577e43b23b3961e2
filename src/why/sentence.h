/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A line as words in lower case. reg_mr, RegMr and "reg mr" all give the same two. */
#pragma once

#include <stdbool.h>

#define DIGITS "0123456789"

enum {
	MOST_WORDS = 2048,
};

struct sentence {
	struct word {
		char text[16];	   /* cut short if need be */
		const char *start; /* in the line */
	} items[MOST_WORDS];
	int count;
};

void sentence_split(const char *line, struct sentence *words);
/* "" beyond either end. */
const char *word_at(const struct sentence *words, int at);
/* `phrases` is such as "cq|completion queue". Returns how many words one of them covers, or 0. */
int phrase_at(const struct sentence *words, int at, const char *phrases);
bool sentence_has(const struct sentence *words, const char *phrases);
/* Where the first of those phrases stands that is not denied, as "no error" is. Or -1. */
int find_sign(const struct sentence *words, const char *signs);
/* The first word within parentheses that close just before the word `at`. Without any, `at`. */
int back_over_parentheses(const struct sentence *words, int at);
bool is_number(const char *word, int wanted);
