/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A chained hash table whose links lie inside its items. Adding never fails: without memory the
 * chains just grow longer. The caller compares keys, and locks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ah_container(link, type, member) ((type *)((char *)(link)-offsetof(type, member)))

struct ah_link {
	struct ah_link *next;
};

/* It points into itself, so it cannot be moved. */
struct ah_chains {
	struct ah_link **buckets;
	size_t mask;
	size_t count;
	uint32_t (*hash_of)(const struct ah_link *link);
	struct ah_link *only_bucket;
};

void ah_chains_init(struct ah_chains *chains, uint32_t (*hash_of)(const struct ah_link *link));
/* Empties the table. The items are not touched. */
void ah_chains_clear(struct ah_chains *chains);
void ah_chains_add(struct ah_chains *chains, struct ah_link *link);
/* Does nothing if the link is not in the table. */
void ah_chains_remove(struct ah_chains *chains, struct ah_link *link);
/* Visits every link, and removes those for which `take` is true. `take` may free those. */
void ah_chains_sift(struct ah_chains *chains, bool (*take)(struct ah_link *link, void *context),
		    void *context);
/* The links that are visited in finding each item once. */
uint64_t ah_chains_probes(const struct ah_chains *chains);

static inline struct ah_link *ah_chains_first(const struct ah_chains *chains, uint32_t hash)
{
	return chains->buckets[hash & chains->mask];
}
