/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What an entry of an I/O page table says, in each of the hardware's formats. */
#pragma once

#include <stdint.h>

enum io_format {
	IO_FORMAT_VTD, /* both stages */
	IO_FORMAT_AMD_V1,
	IO_FORMAT_AMD_V2,
	IO_FORMAT_ARM,
};

enum {
	IO_MOST_LEVELS = 6,
};

struct io_table {
	enum io_format format;
	unsigned int levels;	 /* the last of them is level 0 */
	unsigned int level_bits; /* log2 of a table's entries, and `root_bits` of the root's */
	unsigned int root_bits;
	uint64_t root;		 /* a kernel address, as are the next two */
	uint64_t domain;	 /* the table lives for as long as this is */
	uint64_t domain_pointer; /* at this place in the IOMMU group */
	uint64_t physical_root;	 /* 0 unless the driver keeps it */
};

enum io_entry_kind {
	IO_ENTRY_EMPTY,
	IO_ENTRY_LEAF,
	IO_ENTRY_TABLE,
	IO_ENTRY_MALFORMED,
};

struct io_entry {
	enum io_entry_kind kind;
	uint64_t address; /* physical */
};

/* The bytes that a leaf at that level maps. */
uint64_t io_leaf_size(const struct io_table *table, unsigned int level);
struct io_entry io_entry_decode(const struct io_table *table, unsigned int level, uint64_t index,
				uint64_t raw);
