/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every command shares: its description, messages, output and exit statuses. */
#pragma once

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
	const char *summary;	      /* one line for the list of commands */
	const char *usage;	      /* what follows "rdmacost NAME" */
	void (*more_help)(FILE *out); /* optional */
	bool offers_prometheus;
	bool stops_at_operand; /* what follows it is another program's */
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
char *helper_path(const char *build_folder, const char *name);
