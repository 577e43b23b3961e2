/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every command shares: its description, options, messages, output and exit statuses. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

#include "base/file.h"
#include "base/replace.h"

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2, /* or bad input */
	STATUS_REFUSED = 3,
	STATUS_FINDING = 4,
	STATUS_NEEDS_PERSON = 5,
	/* With `-- COMMAND`, as in env(1). */
	STATUS_WRAPPER_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

struct command {
	const char *name;
	const char *summary; /* one line for the list of commands */
	const char *usage;   /* what follows "rdmacost NAME" */
	const char *help;    /* the lines for its own options; descriptions start in column 25 */
	void (*more_help)(FILE *out); /* optional */
	bool offers_prometheus;
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(const struct command *command, int argc, char **argv);
};

enum format {
	FORMAT_TABLE,
	FORMAT_JSON,
	FORMAT_PROMETHEUS,
};

/* Zeroed, it is a table on standard output. */
struct output {
	enum format format;
	bool format_given;
	const char *path; /* of --write */
	FILE *stream;	  /* where results go, from output_open() on */
	struct replacement file;
};

enum {
	OPTION_END = -1,
	OPTION_BAD = -2,    /* the message is out: return STATUS_USAGE */
	OPTION_OWN = 0x200, /* number a command's long-only options from here */
};

/*
 * getopt_long() for a command's own options. It deals with --format, --json, --write, --help and
 * --version itself; the last two exit. `options` ends with a zeroed row.
 */
int next_option(const struct command *command, int argc, char **argv, const char *letters,
		const struct option *options, struct output *output);
/* An option's value. These say what is wrong and return STATUS_USAGE, or 0. */
int option_number(const char *option, const char *text, uint64_t low, uint64_t high,
		  uint64_t *value);
int option_seconds(const char *option, const char *text, double *seconds);

/* One printable line on standard error. fail() returns `status`. */
PRINTF_LIKE(1) void notice(const char *format, ...);
PRINTF_LIKE(2) int fail(int status, const char *format, ...);
/* Also points at --help. Returns STATUS_USAGE. */
PRINTF_LIKE(2) int fail_usage(const struct command *command, const char *format, ...);

/*
 * Open before doing anything that cannot be repeated, so that a bad --write is caught first.
 * Results go to `fallback` without --write. Both say what went wrong and return STATUS_FAILED, or
 * 0.
 */
int output_open(struct output *output, FILE *fallback);
int output_commit(struct output *output);
/* Without a commit, the --write file stays as it was. */
void output_release(struct output *output);
#define AUTO_OUTPUT CLEANUP(output_release)

/*
 * The path of a helper executable or object, for the caller to free: installed relative to this
 * program, or in `build_folder` (such as "src/libah") of the build tree. NULL if there is none.
 */
char *find_part(const char *build_folder, const char *name);
