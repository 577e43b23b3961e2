/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands that change the machine share: reclaim, restore and measure. */
#pragma once

#include "common/source.h"
#include "reclaim/reclaim.h"

struct change {
	const struct command *command;
	struct output output;
	struct source source;
	struct plan_options wanted;
	struct plan plan;
	struct session session;
	bool yes, unconfirmed;
	bool plan_shown;
};

/* clang-format off */
#define TIMEOUT_OPTION(change)                                                     \
	{ "timeout", 0, "S", "how long to wait for a driver or another run (60)",  \
	  .milliseconds = &(change)->session.timeout_ms }
#define CHANGE_OPTIONS(change)                                                     \
	{ "rdma-only", 0, NULL, "take only the RDMA device, and keep Ethernet up", \
	  .take = change_take_rdma_only, (change) },                               \
	{ "yes", 'y', NULL, "do not ask", .set = &(change)->yes },                 \
	{ "ping", 0, "ADDR", "roll back if this peer falls silent; may repeat",    \
	  .take = change_take_peer, (change) },                                    \
	{ "allow", 0, "GUARD", "waive one guard; may repeat",                      \
	  .take = change_take_waivers, (change) },                                 \
	{ "window", 0, "S", "how long to watch first that no link flaps (3)",      \
	  .milliseconds = &(change)->session.window_ms },                          \
	TIMEOUT_OPTION(change)
/* clang-format on */

void change_init(struct change *change, const struct command *command);
void change_release(struct change *change);
#define AUTO_CHANGE CLEANUP(change_release)

/* These say what went wrong and return the exit status, or 0. */
int change_take_rdma_only(void *target, char *value);
int change_take_peer(void *target, char *name);
int change_take_waivers(void *target, char *list);
/* Opens this machine for the session. */
int change_open(struct change *change);
/* Looks at the source and makes the plan. `to_act` is false if it will only be shown. */
int change_plan(struct change *change, char *const *devices, int count, bool to_act);

/* Shows the plan, asks, and takes the lock. The question has %s for the functions. False if the run
 * is not to go ahead. */
bool change_confirm(struct change *change, const char *question);
/* Prints the outcome, with `render` unless it is JSON, and returns the exit status. */
int change_finish(struct change *change, void (*render)(FILE *out, const struct plan *plan));
