/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which task of a parallel job this is, so that each can leave a report of its own. */
#pragma once

#include <sys/utsname.h>

#include "base/error.h"
#include "machine/model/fact.h"

struct ah_task {
	struct utsname names;
	struct fact rank;
};

void ah_task_identify(struct ah_task *task);
/* Fills in %h, %r, %j and %p. `path` is for the caller to free. */
int ah_task_expand(const struct ah_task *task, const char *pattern, char **path,
		   struct error *error);
