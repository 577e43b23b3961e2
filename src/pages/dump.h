/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a saved allocation dump adds up to. */
#pragma once

#include <stdbool.h>

#include "common/owners.h"

enum dump_format {
	DUMP_UNKNOWN,
	DUMP_PAGE_OWNER,
	DUMP_SHOW_STACKS,
	DUMP_ALLOCINFO,
	DUMP_VMALLOCINFO,
};

/* Lines of one sort: how many, and the number of the first. */
struct line_tally {
	uint64_t count, first;
};

static inline void line_tally_add(struct line_tally *tally, uint64_t line)
{
	if (!tally->count++)
		tally->first = line;
}

struct dump {
	enum dump_format format;
	uint64_t page_size;
	struct owners owners;
	uint64_t records;
	struct line_tally skipped;

	enum {
		CUT_NOTHING,
		CUT_COUNTED,  /* the last record has its size, but perhaps not all of its stack */
		CUT_LEFT_OUT, /* it has no size */
	} cut;
	bool compression_cut, has_trailer;
	size_t files; /* of an archive */

	/* show_stacks_handles names stacks and show_handles counts their pages. */
	bool counts_missing, stacks_missing;

	/* allocinfo */
	bool rounded;	  /* sizes such as 896M */
	bool slab_twice;  /* it lists slab pages, and also the objects in them */
	uint64_t headers; /* one for each dump in the file */
	struct line_tally negative, inaccurate;
	uint64_t log_lists; /* of the largest sites, in a kernel log. Only the last is counted */
	bool profiling_off;

	/* vmallocinfo */
	uint64_t ioremap_bytes, other_mapped_bytes;
	uint64_t unnamed_dma_bytes; /* of the total: coherent areas whose caller is in no module */
	uint64_t likely_page_size;  /* 0 unless the areas contradict `page_size` */
};

static inline void dump_release(struct dump *dump)
{
	owners_release(&dump->owners);
}
