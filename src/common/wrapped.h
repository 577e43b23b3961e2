/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running the COMMAND of `-- COMMAND` as if rdmacost were not there. */
#pragma once

struct ending {
	int status; /* as a shell gives it: 128 plus the number for a signal */
	int signal; /* or 0 */
};

/*
 * Runs the command and waits for it, passing on the signals that are sent to rdmacost. Those stay
 * blocked afterwards, so that a late one does not cost the result. Returns 0 if the command ran;
 * otherwise says why not and returns 125, 126 or 127.
 */
int run_wrapped(char *const *argv, struct ending *ending);
