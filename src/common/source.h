/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The machine that a command looks at: this one, --from or --example. */
#pragma once

#include "common/options.h"
#include "host/host.h"
#include "machine/model/machine.h"

struct source {
	const char *from, *example; /* set from the options; neither means this machine */
	bool lists_qps;
	bool skips_qps;		 /* unless it is told to list them */
	bool takes_saved_report; /* which gives a machine, assessed already, and no host */
	struct host *host;
	struct machine *machine;
};

/* clang-format off */
#define SOURCE_OPTIONS(source)                                                          \
	{ "from", 0, "PATH", "read a snapshot, a sysfs tree or a sosreport instead",    \
	  .text = &(source)->from },                                                    \
	{ "example", 0, "NAME", "read a built-in example instead: spark or edge-box",   \
	  .text = &(source)->example }
/* clang-format on */

/* These say what went wrong and return the exit status, or 0. */
int source_open(struct source *source);
/* Opens it if need be, then collects and assesses. */
int source_load(struct source *source);
/* The same for what processes hold, and no more. */
int source_load_owners(struct source *source);
/* Without root, the user whose processes are the only ones to show. */
struct fact source_only_uid(const struct source *source);
/* For the option --by: takes an `enum owner_key`. */
int take_owner_key(void *by, char *name);
/* Sets `selected` on the functions that the DEVICE arguments name. */
int source_mark_selected(struct source *source, char *const *devices, int count);
/* The same after source_load(), with the findings and the totals of those alone. */
int source_select(struct source *source, char *const *devices, int count);

void source_release(struct source *source);
#define AUTO_SOURCE CLEANUP(source_release)
