// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/chains.h"

#include <stdlib.h>

enum {
	FEWEST_BUCKETS = 8,
};

void ah_chains_init(struct ah_chains *chains, uint32_t (*hash_of)(const struct ah_link *link))
{
	*chains = (struct ah_chains){ .buckets = &chains->only_bucket, .hash_of = hash_of };
}

static void free_buckets(struct ah_chains *chains)
{
	if (chains->buckets != &chains->only_bucket)
		free(chains->buckets);
}

void ah_chains_clear(struct ah_chains *chains)
{
	free_buckets(chains);
	ah_chains_init(chains, chains->hash_of);
}

static void push(struct ah_link **bucket, struct ah_link *link)
{
	link->next = *bucket;
	*bucket = link;
}

static void resize(struct ah_chains *chains, size_t size)
{
	struct ah_link **buckets = calloc(size, sizeof(*buckets));

	if (!buckets)
		return;
	for (size_t i = 0; i <= chains->mask; i++) {
		for (struct ah_link *link = chains->buckets[i], *next; link; link = next) {
			next = link->next;
			push(&buckets[chains->hash_of(link) & (size - 1)], link);
		}
	}
	free_buckets(chains);
	chains->buckets = buckets;
	chains->mask = size - 1;
}

void ah_chains_add(struct ah_chains *chains, struct ah_link *link)
{
	size_t size = chains->mask + 1;

	/* Each link passed over is a cache miss, so this is as empty as 160 bytes a handle allow.
	 */
	if (chains->count++ > size * 9 / 16)
		resize(chains, size < FEWEST_BUCKETS ? FEWEST_BUCKETS : size * 2);
	push(&chains->buckets[chains->hash_of(link) & chains->mask], link);
}

static void shrink(struct ah_chains *chains)
{
	size_t size = chains->mask + 1;

	while (size > FEWEST_BUCKETS && chains->count < size / 5)
		size /= 2;
	if (size <= chains->mask)
		resize(chains, size);
}

void ah_chains_remove(struct ah_chains *chains, struct ah_link *link)
{
	struct ah_link **at = &chains->buckets[chains->hash_of(link) & chains->mask];

	while (*at && *at != link)
		at = &(*at)->next;
	if (!*at)
		return;
	*at = link->next;
	chains->count--;
	shrink(chains);
}

void ah_chains_sift(struct ah_chains *chains, bool (*take)(struct ah_link *link, void *context),
		    void *context)
{
	for (size_t i = 0; i <= chains->mask; i++) {
		for (struct ah_link **at = &chains->buckets[i]; *at;) {
			struct ah_link *next = (*at)->next;

			if (take(*at, context)) {
				*at = next;
				chains->count--;
			} else {
				at = &(*at)->next;
			}
		}
	}
	shrink(chains);
}

uint64_t ah_chains_probes(const struct ah_chains *chains)
{
	uint64_t probes = 0;

	for (size_t i = 0; i <= chains->mask; i++) {
		uint64_t depth = 0;

		for (const struct ah_link *link = chains->buckets[i]; link; link = link->next)
			probes += ++depth;
	}
	return probes;
}
