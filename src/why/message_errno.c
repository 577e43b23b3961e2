// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/message_errno.h"

#include <ctype.h>
#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "why/cause.h"

static const char *find_name(const char *line, const char *name)
{
	for (const char *at = line; (at = strstr(at, name)); at++)
		if ((at == line || !isalnum((unsigned char)at[-1])) &&
		    !isalnum((unsigned char)at[strlen(name)]))
			return at;
	return NULL;
}

int errno_in_words(const char *line, const char **start)
{
	size_t longest = 0;
	int found = 0;

	/* "No such device" is also the start of "No such device or address". */
	for (int error = 1; error < ERRNO_END; error++) {
		const char *text = errno_name(error) ? strerror(error) : NULL;
		const char *at = text && strlen(text) > longest ? strcasestr(line, text) : NULL;

		if (at) {
			longest = strlen(text);
			found = error;
			*start = at;
		}
	}
	for (int error = 1; !found && error < ERRNO_END; error++)
		if (errno_name(error) && (*start = find_name(line, errno_name(error))))
			found = error;
	return found;
}

int message_lone_errno(const char *line, const char *message)
{
	const char *start = NULL;
	int error = errno_in_words(line, &start);
	struct sentence words;

	sentence_split(line, &words);
	for (int at = 0; error && at < words.count && words.items[at].start < start; at++) {
		const char *word = word_at(&words, at);
		size_t through = (size_t)(words.items[at].start - line) + strlen(word) + 1;
		/* srun and mpirun start each line of a rank alike. */
		bool is_tag = (strspn(word, DIGITS) || streq_any(word, "stderr", "stdout")) &&
			      !strncmp(line, message, through);
		bool is_errno =
			is_number(word, error) &&
			(streq_any(word_at(&words, at - 1), "errno", "error", "err", "code") ||
			 !strchr(":,]", line[through - 1]));

		if (!is_tag && !is_errno &&
		    !phrase_at(&words, at, "failed|with|error|errno|err|reason|code|message|says"))
			return 0;
	}
	return error;
}

/* Whether the word before a positive number makes it an errno. */
static bool names_errno(const struct word *key, uint64_t number, const char *end)
{
	/* An ERROR in capitals is the line's level. */
	if (streq_any(key->text, "error", "err"))
		return islower((unsigned char)key->start[1]);
	/* Libraries count their own codes from 1. */
	return number >= EAGAIN &&
	       (streq_any(key->text, "code", "status", "ret", "rc", "returned") ||
		(streq(key->text, "with") && *end != ' '));
}

int returned_value(const struct sentence *words)
{
	int at = find_sign(words, "returned") + 1;

	while (at && phrase_at(words, at, "with|value|retval|status|code|rc|ret|non|zero|nil"))
		at++;
	return at && strspn(word_at(words, at), DIGITS) ? at : -1;
}

int errno_in_numbers(const struct sentence *words)
{
	/* These give a completion's status, a count, a provider's own code or the peer's reason. */
	bool is_poll = sentence_has(words, "poll cq");
	bool has_own_codes = is_poll || sentence_has(words, "cm event rejected");
	int found = 0, returned = returned_value(words);

	for (int at = 1; at < words->count; at++) {
		const char *start = words->items[at].start, *end = start + strspn(start, DIGITS);
		bool is_negative = start[-1] == '-' && strchr(" =:([", start[-2]);
		bool goes_on = *end && strchr("-:./", *end) && isdigit((unsigned char)end[1]);
		uint64_t number;

		if (goes_on || parse_u64(word_at(words, at), &number) || number >= ERRNO_END ||
		    !errno_name((int)number))
			continue;
		if (streq(word_at(words, at - 1), "errno") && !(is_negative && number == 1))
			return (int)number;
		if (number > 1 && !is_poll && (returned < 0 || at <= returned || !found) &&
		    (is_negative ||
		     (!has_own_codes && names_errno(&words->items[at - 1], number, end))))
			found = (int)number;
	}
	return found;
}
