/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tables that are keyed by stack. */
#pragma once

#include "bpf/tables.bpf.h"

/* The kernel's stack map drops a stack whose bucket is taken. 64 bits of hash lose none. */
static __always_inline __u64 hash_frames(const __u64 *addresses, int count)
{
	__u64 hash = 0;

	for (int i = 0; i < count; i++) {
		hash = (hash ^ addresses[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash | 1;
}
