/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Following pointers through memory that its owner may be changing. The first failure sticks:
 * later reads give 0, so a walker checks walk_ok() only where it loops.
 */
#pragma once

#include "bpf/walk/layout.h"
#include "bpf/walk/peek_block.h"

struct kernel_memory {
	/* PEEK_BLOCK bytes from an address that is a multiple of that, or NULL. */
	const uint8_t *(*peek)(struct kernel_memory *memory, uint64_t address);
	/* Fills in the entries and the links. False if one of them cannot be read. */
	bool (*peek_table)(struct kernel_memory *memory, struct peek_table *table);
};

struct walk {
	struct kernel_memory *memory;
	const struct field *fields; /* the readers below take an index into these */
	uint64_t page_size;
	int err;
	struct error error;

	uint64_t reads;
	const uint8_t *block;
	uint64_t block_address;
};

static inline bool walk_ok(const struct walk *walk)
{
	return !walk->err;
}

/* Fails the walk with those words unless the condition holds. Returns walk_ok(). */
PRINTF_LIKE(3) bool walk_require(struct walk *walk, bool condition, const char *format, ...);

/* A number or a pointer in the struct at `base`. */
uint64_t walk_read(struct walk *walk, uint64_t base, int field);
/* A pointer that must not be NULL. */
uint64_t walk_follow(struct walk *walk, uint64_t base, int field);
/* An item of an array of pointers, which are as wide as the pointer `like`. */
uint64_t walk_read_slot(struct walk *walk, uint64_t array, uint64_t index, int like);
/* The address of a member, and back. */
uint64_t walk_member(const struct walk *walk, uint64_t base, int field);
uint64_t walk_container(const struct walk *walk, uint64_t member, int field);
/* The address of an item in an array of the struct that has that field. */
uint64_t walk_item(const struct walk *walk, uint64_t array, uint64_t index, int field);
/*
 * The node after `node` in the kernel list at `head`, or 0 at its end. `next` and `prev` are the
 * fields of struct list_head. A list whose links all point back cannot loop.
 */
uint64_t walk_list_next(struct walk *walk, uint64_t head, uint64_t node, int next, int prev);
/* What an allocation of that size takes. */
uint64_t walk_whole_pages(const struct walk *walk, uint64_t bytes);
