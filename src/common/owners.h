/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Allocated bytes by call stack and by module. A zeroed set is empty. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"

#define OWNER_KERNEL "kernel"
#define OWNER_UNKNOWN "unknown" /* of the stack with no frames */

struct owner_stack {
	/* Nearest the allocator first, each as the kernel prints it: " symbol [module]\n". */
	const char *frames;
	size_t size, depth; /* of `frames`, in bytes and in lines */
	const char *module; /* the first that the frames name */
	uint64_t bytes, allocations;
};

struct owner {
	const char *module;
	uint64_t bytes, allocations, stacks;
};

struct owners {
	struct arena arena;
	struct map stacks_by_frames;
	ARRAY(struct owner_stack *) stacks;

	/* From owners_sum(), which also sorts: largest first, and none without bytes. */
	ARRAY(struct owner *) modules;
	uint64_t total_bytes;
};

/* Adds the next frame outwards to a stack's text. `module` is NULL for the kernel's own code. */
void frames_append(struct buffer *frames, const char *symbol, const char *module);
/* The stack with that text, which is added if it is new. */
struct owner_stack *owners_stack(struct owners *owners, const char *frames);
void owner_stack_add(struct owner_stack *stack, uint64_t bytes, uint64_t allocations);
/* Call it once, after the last addition. */
void owners_sum(struct owners *owners);
void owners_release(struct owners *owners);
