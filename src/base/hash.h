/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* xxHash, inlined, so that nothing is needed at run time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes, size, seed);
}
