/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Log-linear buckets: each power of two is cut into 32 equal parts, so a bucket's middle is within
 * 1/64 (1.6%) of all its values. Values below 64 are exact. Those from 2^40 on (18 minutes, in
 * nanoseconds) share the last bucket.
 *
 * BPF programs include this file, so it includes nothing and has no loop.
 */
#pragma once

enum {
	HISTOGRAM_PART_BITS = 5,
	HISTOGRAM_PARTS = 1 << HISTOGRAM_PART_BITS,
	HISTOGRAM_RANGE_BITS = 40,
	HISTOGRAM_BUCKETS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_PART_BITS + 1) * HISTOGRAM_PARTS,
};

/* The position of the highest bit that is set. BPF has no instruction for it. */
static inline __attribute__((always_inline)) unsigned int highest_bit(unsigned long long value)
{
#ifdef __bpf__
	unsigned int bit = (value >> 32 != 0) * 32;

	bit += (value >> bit >> 16 != 0) * 16;
	bit += (value >> bit >> 8 != 0) * 8;
	bit += (value >> bit >> 4 != 0) * 4;
	bit += (value >> bit >> 2 != 0) * 2;
	return bit + (value >> bit >> 1 != 0);
#else
	return 63 - __builtin_clzll(value);
#endif
}

/* Always below HISTOGRAM_BUCKETS, though the BPF verifier wants the caller to check. */
static inline __attribute__((always_inline)) unsigned int histogram_bucket(unsigned long long value)
{
	unsigned int shift;

	if (value >> HISTOGRAM_RANGE_BITS)
		return HISTOGRAM_BUCKETS - 1;
	shift = highest_bit(value | HISTOGRAM_PARTS) - HISTOGRAM_PART_BITS;
	return shift * HISTOGRAM_PARTS + (unsigned int)(value >> shift);
}
