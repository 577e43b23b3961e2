// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/entry.h"

#include <stdbool.h>

#define BITS(high, low) (UINT64_MAX >> (63 - (high)) & UINT64_MAX << (low))

enum {
	ENTRY_SHIFT = 3,
	HIGHEST_LEAF_LEVEL = 3,
	PRESENT = 1 << 0,
	VTD_WRITE = 1 << 1, /* the second stage has no present bit, only read and write */
	X86_LARGE = 1 << 7,
	AMD_NEXT_LEVEL_SHIFT = 9,
	AMD_SIZE_IN_ADDRESS = 7,
	ARM_TABLE_OR_PAGE = 1 << 1,
	ARM_64K_LEVEL_BITS = 13,
};

uint64_t io_leaf_size(const struct io_table *table, unsigned int level)
{
	return UINT64_C(1) << (ENTRY_SHIFT + (level + 1) * table->level_bits);
}

static struct io_entry entry_of(bool is_leaf, uint64_t address)
{
	return (struct io_entry){ is_leaf ? IO_ENTRY_LEAF : IO_ENTRY_TABLE, address };
}

static struct io_entry decode_amd_v1(unsigned int level, uint64_t offset, uint64_t raw)
{
	uint64_t next = raw >> AMD_NEXT_LEVEL_SHIFT & 7, address = raw & BITS(51, 12);

	/* One large page is repeated over all its slots. The lowest clear bit gives its size. */
	if (next == AMD_SIZE_IN_ADDRESS) {
		uint64_t size = UINT64_C(2) << __builtin_ctzll(~(address | BITS(11, 0)));

		return entry_of(true, (address & -size) + (offset & (size - 1)));
	}
	if (next && next != level)
		return (struct io_entry){ IO_ENTRY_MALFORMED };
	return entry_of(!next, address);
}

static struct io_entry decode_arm(const struct io_table *table, unsigned int level, uint64_t raw)
{
	uint64_t address = raw & BITS(47, ENTRY_SHIFT + table->level_bits);

	if (table->level_bits == ARM_64K_LEVEL_BITS)
		address |= (raw & BITS(15, 12)) << 36;
	if (!level && !(raw & ARM_TABLE_OR_PAGE))
		return (struct io_entry){ IO_ENTRY_MALFORMED };
	return entry_of(!level || !(raw & ARM_TABLE_OR_PAGE), address);
}

struct io_entry io_entry_decode(const struct io_table *table, unsigned int level, uint64_t index,
				uint64_t raw)
{
	uint64_t size = io_leaf_size(table, level);
	struct io_entry entry;

	if (!(raw & (table->format == IO_FORMAT_VTD ? PRESENT | VTD_WRITE : PRESENT)))
		return (struct io_entry){ IO_ENTRY_EMPTY };
	if (table->format == IO_FORMAT_AMD_V1)
		entry = decode_amd_v1(level, index * size, raw);
	else if (table->format == IO_FORMAT_ARM)
		entry = decode_arm(table, level, raw);
	else
		entry = entry_of(!level || raw & X86_LARGE, raw & BITS(51, 12));
	if (entry.kind != IO_ENTRY_LEAF)
		return entry;
	return level > HIGHEST_LEAF_LEVEL ? (struct io_entry){ IO_ENTRY_MALFORMED } :
					    entry_of(true, entry.address & -size);
}
