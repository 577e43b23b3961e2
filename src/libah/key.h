/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What makes two address handles the same, and when one is too old to hand out. */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Whole words, so that it has no padding and is built in registers. */
struct ah_key {
	uint64_t gid[2];
	uint64_t route;
	uint64_t link;
	uint64_t pd;
};

/* Peers choose their GIDs, so they must not be able to predict a hash. */
struct ah_secret {
	unsigned char bytes[XXH3_SECRET_SIZE_MIN];
};

void ah_secret_init(struct ah_secret *secret);

static inline struct ah_key ah_key_of(const struct ibv_pd *pd, const struct ibv_ah_attr *attr)
{
	const struct ibv_global_route *grh = &attr->grh;
	struct ah_key key = {
		.link = attr->dlid | (uint64_t)attr->sl << 16 |
			(uint64_t)attr->src_path_bits << 24 | (uint64_t)attr->static_rate << 32 |
			(uint64_t)attr->is_global << 40 | (uint64_t)attr->port_num << 48,
		.pd = (uintptr_t)pd,
	};

	if (attr->is_global) {
		key.gid[0] = grh->dgid.global.subnet_prefix;
		key.gid[1] = grh->dgid.global.interface_id;
		key.route = grh->flow_label | (uint64_t)grh->sgid_index << 32 |
			    (uint64_t)grh->hop_limit << 40 | (uint64_t)grh->traffic_class << 48;
	}
	return key;
}

static inline bool ah_key_equal(const struct ah_key *a, const struct ah_key *b)
{
	return !((a->gid[0] ^ b->gid[0]) | (a->gid[1] ^ b->gid[1]) | (a->route ^ b->route) |
		 (a->link ^ b->link) | (a->pd ^ b->pd));
}

static inline uint32_t ah_key_hash(const struct ah_key *key, const struct ah_secret *secret)
{
	return XXH3_64bits_withSecret(key, sizeof(*key), secret->bytes, sizeof(secret->bytes));
}

static inline uint32_t ah_pointer_hash(const struct ibv_ah *ah)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t mixed = (uintptr_t)ah * golden;

	return (mixed ^ mixed >> 32) * golden >> 32;
}

/* Ages are in nanoseconds of the coarse clock: it ticks every 1 to 10 ms and costs a few loads. */
static inline int64_t ah_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline int64_t ah_age_from_ms(uint32_t milliseconds)
{
	return milliseconds * INT64_C(1000000);
}
