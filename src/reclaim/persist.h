/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that keep functions parked. `root` is "" for this machine, or the folder of an image.
 */
#pragma once

#include "reclaim/plan.h"

/* Whether persist_write() could work on this machine. */
int persist_check(struct error *error);
/* Adds the entry, in place of any for the same hardware. */
void persist_add(struct arena *arena, struct parkings *entries, struct parking *entry);
/* The same for each step with that result. */
void persist_add_steps(struct plan *plan, enum result result, uint64_t link_wait_ms,
		       struct parkings *entries);
/* Writes the list, the udev rule and the unit, or removes them if there are no entries. */
int persist_write(struct plan *plan, const char *root, const struct parkings *entries,
		  struct error *error);
int persist_blacklist(struct plan *plan, const char *root, const char *module, struct error *error);
