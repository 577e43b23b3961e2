// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/policy.h"

#include <errno.h>

#include "base/input.h"
#include "base/text.h"
#include "base/words.h"

static int add_keep(struct arena *arena, struct policy *policy, const char *word, size_t line,
		    struct error *error)
{
	struct keep_rule rule = { .driver = after_text(word, "driver="), .line = line };

	if (rule.driver && !is_driver_name(rule.driver))
		return error_set(error, -EINVAL, "'%s' names no driver", word);
	if (!rule.driver && strpbrk(word, "=*?[\"'"))
		return error_set(error, -EINVAL,
				 "keep takes devices, driver=NAME or all, and no pattern: not '%s'",
				 word);
	if (!rule.driver && !streq(word, "all"))
		rule.device = word;
	*array_push(arena, &policy->keeps) = rule;
	return 0;
}

static int add_ignore(struct arena *arena, struct policy *policy, const char *id,
		      struct error *error)
{
	if (!finding_exists(id))
		return error_set(error, -EINVAL,
				 "no finding is called '%s'; rdmacost-ids(7) lists them", id);
	*array_push(arena, &policy->ignored) = id;
	return 0;
}

static int parse_line(struct arena *arena, struct policy *policy, char *text, size_t line,
		      struct error *error)
{
	const char *verb;
	int err = 0;

	*strchrnul(text, '#') = '\0';
	verb = next_word(&text);
	if (!verb)
		return 0;
	if (!streq_any(verb, "version", "keep", "ignore"))
		return error_set(error, -EINVAL, "a line starts with keep or ignore, not '%s'",
				 verb);
	for (char *comma = text; (comma = strchr(comma, ','));)
		*comma = ' ';
	if (!*trim(text))
		return error_set(error, -EINVAL, "nothing follows '%s'", verb);
	for (const char *word; !err && (word = arena_strdup(arena, next_word(&text)));) {
		if (streq(verb, "keep"))
			err = add_keep(arena, policy, word, line, error);
		else if (streq(verb, "ignore"))
			err = add_ignore(arena, policy, word, error);
		else if (!streq(word, "1"))
			err = error_set(error, -ENOTSUP, "this rdmacost reads version 1, not '%s'",
					word);
	}
	return err;
}

int policy_parse(struct arena *arena, struct buffer *text, struct policy *policy,
		 struct error *error)
{
	struct policy parsed = { 0 };
	size_t number = 0;

	*policy = parsed;
	if (text->size > POLICY_LIMIT)
		return error_set(error, -EFBIG, "larger than the limit of %s",
				 format_bytes(POLICY_LIMIT).text);
	if (input_decode(text) || strlen(buffer_text(text)) != text->size)
		return error_set(error, -EILSEQ, "not a text file");
	for_each_line(line, buffer_text(text)) {
		int err = parse_line(arena, &parsed, line, ++number, error);

		if (err)
			return error_set(error, err, "line %zu: %s", number, error->text);
	}
	*policy = parsed;
	return 0;
}

const char *policy_fault(const struct policy *policy)
{
	return policy ? policy->error ?: policy->unmatched : NULL;
}

bool policy_keeps_driver(const struct machine *machine, const struct nic_driver *nic)
{
	array_for_each_pointer(function, &machine->functions)
		if (function->kept_reason && function->nic == nic)
			return true;
	return false;
}

void policy_ignore(struct machine *machine, const struct strings *ids)
{
	size_t kept = 0;

	array_for_each(finding, &machine->findings) {
		if (strings_have(ids, finding->id))
			*array_push(&machine->arena, &machine->policy->ignored_findings) = *finding;
		else
			machine->findings.items[kept++] = *finding;
	}
	machine->findings.count = kept;
}
