/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Bytes by module and by stack, after owners_sum(). */
#pragma once

#include "common/json.h"
#include "common/owners.h"

/* Which stacks to list. The modules are always listed in full. */
struct stack_choice {
	uint64_t top;
	const char *module; /* NULL for any */
	bool brief;	    /* one line for a stack: its size, and the function that allocated */
};

/* A table of the modules, then the chosen stacks. */
void render_owners(FILE *out, const struct owners *owners, struct stack_choice choice);
/*
 * total_bytes, owners[]{module, bytes, allocations, stacks} and
 * stacks[]{module, bytes, allocations, frames[]}
 */
void json_put_owners(struct json_object *document, const struct owners *owners,
		     struct stack_choice choice);
