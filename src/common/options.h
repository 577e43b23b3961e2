/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An option is one row, from which both the parser and --help come. */
#pragma once

#include <getopt.h>

#include "common/command.h"

struct option_row {
	const char *name;
	char letter;	   /* or 0 */
	const char *value; /* its name in the help; NULL for a switch */
	const char *help;

	/* Where it goes. `set` may stand beside another, to tell that the option was given. */
	bool *set;
	const char **text;
	uint64_t *number, low, high;
	double *seconds;
	int64_t *milliseconds; /* given in seconds */
	/* For any other value. It says what is wrong and returns STATUS_USAGE, or 0. */
	int (*take)(void *target, char *value);
	void *target;

	/* Its abbreviations stay its own when a later option begins with the same letters. */
	bool keeps_prefixes;
};

/*
 * Takes the options in `rows`, which ends with a zeroed row, and those that all commands have.
 * --help and --version exit. The operands are left from argv[optind] on. Says what is wrong and
 * returns STATUS_USAGE, or 0.
 */
int options_parse(const struct command *command, const struct option_row *rows,
		  struct output *output, int argc, char **argv);
