// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/sentence.h"

#include <ctype.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"

static bool starts_word(const char *at)
{
	unsigned char before = (unsigned char)at[-1], here = (unsigned char)*at;

	return isupper(here) &&
	       (!isupper(before) || (islower((unsigned char)at[1]) && at[1] != 's'));
}

void sentence_split(const char *line, struct sentence *words)
{
	words->count = 0;
	while (*line && words->count < MOST_WORDS) {
		struct word *word = &words->items[words->count];
		size_t length = 0;

		if (!isalnum((unsigned char)*line)) {
			line++;
			continue;
		}
		word->start = line;
		do {
			if (length < sizeof(word->text) - 1)
				word->text[length++] = (char)tolower((unsigned char)*line);
			line++;
		} while (isalnum((unsigned char)*line) && !starts_word(line));
		word->text[length] = '\0';
		words->count++;
	}
}

const char *word_at(const struct sentence *words, int at)
{
	return at >= 0 && at < words->count ? words->items[at].text : "";
}

/* Returns how many words `phrase` covers there, or 0. */
static int match(const struct sentence *words, int at, const char *phrase, size_t size)
{
	const char *end = phrase + size;

	for (int covered = 0;; covered++) {
		const char *word = word_at(words, at + covered);
		size_t length = strlen(word);

		if (!length || *word != *phrase || length > (size_t)(end - phrase) ||
		    memcmp(word, phrase, length) != 0)
			return 0;
		phrase += length;
		if (phrase == end)
			return covered + 1;
		if (*phrase++ != ' ')
			return 0;
	}
}

int phrase_at(const struct sentence *words, int at, const char *phrases)
{
	for (;;) {
		const char *end = strchrnul(phrases, '|');
		int covered = match(words, at, phrases, (size_t)(end - phrases));

		if (covered || !*end)
			return covered;
		phrases = end + 1;
	}
}

bool sentence_has(const struct sentence *words, const char *phrases)
{
	for (int at = 0; at < words->count; at++)
		if (phrase_at(words, at, phrases))
			return true;
	return false;
}

/* "err=0", "failed=0" and "no error" tell of none. */
static bool is_denied(const struct sentence *words, int at)
{
	const char *after = words->items[at].start + strlen(word_at(words, at));

	return streq_any(word_at(words, at - 1), "no", "without") ||
	       (*after == '=' && streq(word_at(words, at + 1), "0")) ||
	       (streq_any(word_at(words, at), "err", "error", "errno") &&
		islower((unsigned char)after[-1]) && streq(word_at(words, at + 1), "0"));
}

int find_sign(const struct sentence *words, const char *signs)
{
	for (int at = 0; at < words->count; at++)
		if (phrase_at(words, at, signs) && !is_denied(words, at))
			return at;
	return -1;
}

int back_over_parentheses(const struct sentence *words, int at)
{
	const char *first = words->items[0].start, *text = words->items[at].start;
	int depth = 0;

	while (text > first && text[-1] == ' ')
		text--;
	do {
		if (text == first)
			return at;
		text--;
		depth += (*text == ')') - (*text == '(');
	} while (depth > 0);
	while (at > 0 && words->items[at - 1].start > text)
		at--;
	return at;
}

bool is_number(const char *word, int wanted)
{
	uint64_t number;

	return !parse_u64(word, &number) && number == (uint64_t)wanted;
}
