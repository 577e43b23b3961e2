// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/arbiter.h"

/* The first bit that is set from `bit` on. `end` or more if there is none before that. */
static size_t find_next_bit(const struct vf_bitmap *bitmap, size_t end, size_t bit)
{
	while (bit < end) {
		uint64_t rest = bitmap->words[bit / ARBITER_WORD_BITS] >> bit % ARBITER_WORD_BITS;

		if (rest)
			return bit + __builtin_ctzll(rest);
		bit += ARBITER_WORD_BITS - bit % ARBITER_WORD_BITS;
	}
	return end;
}

static size_t scan(const struct vf_bitmap *pending, size_t from, size_t end, size_t *order)
{
	size_t count = 0;

	for (size_t vf = from; (vf = find_next_bit(pending, end, vf)) < end; vf++)
		order[count++] = vf;
	return count;
}

size_t bench_arbiter_pass(struct arbiter *arbiter, const struct vf_bitmap *pending,
			  size_t order[BENCH_MAX_VFS])
{
	size_t count = scan(pending, arbiter->start, arbiter->vfs, order);

	count += scan(pending, 0, arbiter->start, order + count);
	if (arbiter->scan == BENCH_SCAN_ROTATING)
		arbiter->start = (arbiter->start + 1) % arbiter->vfs;
	return count;
}
