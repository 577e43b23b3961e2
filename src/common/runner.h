/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running the COMMAND of `-- COMMAND` as if rdmacost were not there. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

/* Whom to run the command as. */
struct runner_user {
	uid_t uid;
	gid_t gid;
	const char *name, *home; /* NULL for a number that has no account */
};

struct runner {
	char *const *argv; /* NULL to wait for a signal alone */
	int signals;	   /* readable when runner_take_signal() has work */
	pid_t pid;	   /* 0 unless the command is running */
	int status;	   /* as a shell gives it: 128 plus the number for a signal */
	int signal;	   /* that ended it, or 0 */
	bool interrupted;  /* by SIGINT, SIGTERM or SIGHUP */
	bool ends_command; /* pass on even its own interrupts, and the terminal's hangup */
	const struct runner_user *user; /* or NULL; set it after runner_open() */

	/* What the command would have inherited. */
	sigset_t mask;
	struct sigaction on_child;
};

/* The index of the `--` that a COMMAND follows, or 0. Then 2 could be its status, so ours is 125.
 */
int runner_find_dashes(int argc, char *const *argv);
/* By name or number. It says what is wrong and returns the exit status, or 0. */
int runner_find_user(struct arena *arena, const char *name, struct runner_user *user);

/*
 * From runner_open() on, signals come here and no longer end rdmacost. They stay blocked to the
 * end, so that a late one does not cost the result. These say what went wrong and return the exit
 * status, or 0.
 */
int runner_open(struct runner *runner, char *const *argv);
int runner_start(struct runner *runner);

/* Waits for one signal, and passes it on if it is the command's. */
void runner_take_signal(struct runner *runner);
/* Waits for the command's end. */
void runner_close(struct runner *runner);
