/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a PF picks, in one pass, among the VFs that have posted a command. */
#pragma once

#include "bench/result.h"

enum {
	ARBITER_WORD_BITS = 64,
	ARBITER_WORDS = BENCH_MAX_VFS / ARBITER_WORD_BITS,
};

struct arbiter {
	enum bench_scan scan;
	size_t vfs;
	size_t start; /* of the next pass */
};

struct vf_bitmap {
	uint64_t words[ARBITER_WORDS];
};

static inline void vf_bitmap_set(struct vf_bitmap *bitmap, size_t vf)
{
	bitmap->words[vf / ARBITER_WORD_BITS] |= UINT64_C(1) << vf % ARBITER_WORD_BITS;
}

/* Lists the pending VFs in the order in which they are served, and returns their number. */
size_t bench_arbiter_pass(struct arbiter *arbiter, const struct vf_bitmap *pending,
			  size_t order[BENCH_MAX_VFS]);
