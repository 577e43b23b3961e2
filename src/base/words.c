// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/words.h"

#include "base/buffer.h"
#include "base/text.h"

bool words_have(const char *const *words, const char *word)
{
	for (; words && *words; words++)
		if (streq(*words, word))
			return true;
	return false;
}

bool strings_have(const struct strings *strings, const char *word)
{
	array_for_each_pointer(item, strings)
		if (streq(item, word))
			return true;
	return false;
}

struct strings strings_split(struct arena *arena, const char *text, const char *separators)
{
	struct strings strings = { 0 };

	for (char *rest = arena_strdup(arena, text); rest;)
		*array_push(arena, &strings) = strsep(&rest, separators);
	return strings;
}

char *strings_join(const struct strings *strings, const char *separator)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < strings->count; i++)
		buffer_printf(&text, "%s%s", i ? separator : "", strings->items[i]);
	return text.data;
}
