/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Kernel memory that is a plain array, from the address FLAT_BASE on. */
#pragma once

#include "machine/drivers/walker.h"

#define FLAT_BASE 0x100

struct flat_memory {
	struct kernel_memory memory;
	const uint8_t *bytes;
	size_t size;
};

static inline const uint8_t *flat_peek(struct kernel_memory *memory, uint64_t address)
{
	const struct flat_memory *flat = (struct flat_memory *)memory;

	if (address < FLAT_BASE || (address - FLAT_BASE) / PEEK_BLOCK >= flat->size / PEEK_BLOCK)
		return NULL;
	return flat->bytes + (address - FLAT_BASE);
}
