// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/commands.h"

#include <sys/param.h>

#include "base/text.h"
#include "config.h"

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,

FOR_EACH_COMMAND(DECLARE)

static const struct command *const commands[] = { FOR_EACH_COMMAND(ADDRESS) NULL };

enum {
	LONGEST_WORD = 16,
};

const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (streq((*command)->name, name))
			return *command;
	return NULL;
}

/* Edits from one word to the other, where swapping two neighbours is one. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = { 0 };
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

const struct command *command_resembling(const char *word)
{
	const struct command *nearest = NULL;
	size_t least = strlen(word) > 4 ? 3 : 2;

	for (const struct command *const *command = commands; *command; command++) {
		const char *name = (*command)->name;
		size_t distance =
			strlen(word) > 2 && starts_with(name, word) ? 1 : edit_distance(word, name);

		if (distance < least) {
			least = distance;
			nearest = *command;
		}
	}
	return nearest;
}

void print_commands(FILE *out)
{
	fputs("\nCommands:\n", out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
}
