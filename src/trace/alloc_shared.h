/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What alloc.bpf.c and its reader share. The includer brings __u16, __u32 and __u64. */
#pragma once

enum {
	ALLOC_STACK_DEPTH = 32,
	ALLOC_MAX_STACKS = 32768,
	ALLOC_MAX_MODULES = 1024,
	ALLOC_MODULE_NAME_SIZE = 56,
	ALLOC_BLOCK_PAGES = 512,
};

/* Any other stack number indexes the table of stacks. */
enum {
	ALLOC_NOT_HELD,
	ALLOC_NO_STACK,
	ALLOC_FIRST_STACK,
};

/* The stack number of each page in a run, so that a split block can be freed page by page. */
struct alloc_block {
	__u16 stacks[ALLOC_BLOCK_PAGES];
};

struct alloc_stack {
	__u64 addresses[ALLOC_STACK_DEPTH];
	__u64 modules_seen; /* how many alloc_module records came before it */
};

/* A module that came or went. By the end its addresses may be nobody's, or another module's. */
struct alloc_module {
	char name[ALLOC_MODULE_NAME_SIZE];
	struct {
		__u64 start, size;
	} text, init_text;
	__u64 is_unload;
};
