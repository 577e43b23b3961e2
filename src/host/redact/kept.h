/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a layer above adds the paths that it reads to what a redacted snapshot holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum keep {
	KEEP_FILE,
	KEEP_FIRST_WORDS, /* of each line */
	KEEP_MARK,	  /* only whether the file has `mark` in it */
	KEEP_NAMES,	  /* listings and links, whose names are the kernel's */
};

struct kept_path {
	const char *pattern; /* its stars match slashes too */
	enum keep keep;
	const char *mark;
};

struct kept_paths {
	struct kept_path *items;
	size_t count;
	/* Whether a word of the site's policy names something, and so is no free text. */
	bool (*is_policy_word)(const void *context, const char *word);
	const void *context;
};
