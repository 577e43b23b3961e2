/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands that change the machine share: reclaim, restore and measure. */
#pragma once

#include "common/source.h"
#include "reclaim/reclaim.h"

struct change {
	const struct command *command;
	struct output output;
	struct source source;
	struct plan_request request;
	struct plan plan;
	struct session session;
	bool yes, unconfirmed;
	bool plan_shown;
};

enum {
	OPTION_RDMA_ONLY = OPTION_OWN,
	OPTION_PING,
	OPTION_ALLOW,
	OPTION_TIMEOUT,
	OPTION_WINDOW,
	OPTION_AFTER_CHANGE,
};

/* clang-format off */
#define TIMEOUT_OPTION { "timeout", required_argument, NULL, OPTION_TIMEOUT }
#define CHANGE_OPTIONS                                        \
	{ "rdma-only", no_argument, NULL, OPTION_RDMA_ONLY }, \
	{ "yes", no_argument, NULL, 'y' },                    \
	{ "ping", required_argument, NULL, OPTION_PING },     \
	{ "allow", required_argument, NULL, OPTION_ALLOW },   \
	{ "window", required_argument, NULL, OPTION_WINDOW }, \
	TIMEOUT_OPTION
/* clang-format on */

#define TIMEOUT_HELP "      --timeout S       how long to wait for a driver or another run (60)\n"
#define CHANGE_HELP                                                                 \
	"      --rdma-only       take only the RDMA device, and keep Ethernet up\n" \
	"  -y, --yes             do not ask\n"                                      \
	"      --ping ADDR       roll back if this peer falls silent; may repeat\n" \
	"      --allow GUARD     waive one guard; may repeat\n"                     \
	"      --window S        how long links must stay quiet first (3)\n" TIMEOUT_HELP

void change_init(struct change *change, const struct command *command);
void change_release(struct change *change);
#define AUTO_CHANGE CLEANUP(change_release)

/* These say what went wrong and return the exit status, or 0. */
int change_option(struct change *change, int option);
int option_milliseconds(const char *option, const char *text, int64_t *milliseconds);
/* Opens this machine for the session. */
int change_open(struct change *change);
/* Looks at the source and makes the plan. `to_act` is false if it will only be shown. */
int change_plan(struct change *change, char *const *devices, int count, bool to_act);

/* Shows the plan, asks, and takes the lock. False if the run is not to go ahead. */
bool change_confirm(struct change *change, const char *question);
/* Prints the outcome, with `render` unless it is JSON, and returns the exit status. */
int change_finish(struct change *change, void (*render)(FILE *out, const struct plan *plan));
