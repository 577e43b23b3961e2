/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a recorded stack to its text. */
#pragma once

#include <linux/types.h>

#include "trace/alloc_shared.h"
#include "trace/symbols.h"

/* The modules that came and went during the trace, in that order. */
struct module_history {
	struct alloc_module *items;
	size_t count;
};

/* Appends the frames as owners_stack() wants them, without the tracer's own. */
void alloc_stack_frames(const struct alloc_stack *stack, const struct module_history *history,
			const struct symbols *symbols, struct buffer *frames);
