/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lists of words: fixed ones that end with NULL, and `struct strings`, which grow. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define streq_any(word, ...) words_have(WORDS(__VA_ARGS__), word)

/* Either may be NULL. */
bool words_have(const char *const *words, const char *word);

bool strings_have(const struct strings *strings, const char *word);
/* NULL has no items. */
struct strings strings_split(struct arena *arena, const char *text, const char *separators);
/* For the caller to free. NULL if there are no items. */
char *strings_join(const struct strings *strings, const char *separator);
