// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The host memory cache (HMC). The device lays its tables out in a private address space (FPM),
 * and the driver backs that with host memory in segments of 2 MiB.
 */
#include "x722.h"

#define SEGMENT (2 * MiB)
#define PAGES_IN_SEGMENT 512
#define FIRST_SEGMENT 1 /* i40e's queue contexts have segment 0 */
#define BASE_UNIT 512
#define ENTRY_VALID 1
#define SEGMENT_IS_DIRECT 2

#define MAX_CEQS 64
#define HASH_MULTIPLIER 4
#define TIMER_BUCKETS 1024

/* In the order of the commit buffer. ../README.md says where each figure comes from. */
static const struct table {
	int query_at, commit_at;
	unsigned log_size;
	uint32_t max;
	uint32_t block; /* of a free list: the query reports this in place of the size */
} tables[] = {
	{ 8, 0, 9, 1 << 18 },	   /* QP */
	{ 16, 8, 6, 1 << 17 },	   /* CQ */
	{ 32, 24, 6, 1 << 21 },	   /* hash table */
	{ 40, 32, 4, 1 << 16 },	   /* ARP */
	{ -1, 40, 13, 1 },	   /* bitmap of accelerated TCP ports */
	{ 48, 48, 5, 1 << 22 },	   /* memory regions */
	{ 56, 56, 5, 1 << 25 },	   /* transmit FIFO */
	{ 64, 64, 2, 1 << 23, 4 }, /* its free list */
	{ 72, 72, 6, 1 << 24 },	   /* inbound reads (Q1) */
	{ 80, 80, 2, 1 << 22, 4 }, /* their free list */
	{ 88, 88, 6, 1 << 20 },	   /* timers */
	{ 112, 112, 3, 1 << 28 },  /* page lists (PBLE), the only table backed on demand */
};

void hmc_query(struct x722 *nic, uint64_t buffer)
{
	store64(nic, buffer, (uint64_t)nic->segment_budget << 32 | FIRST_SEGMENT);
	for (const struct table *table = tables; table < tables + ARRAY_SIZE(tables); table++)
		if (table->query_at >= 0)
			store64(nic, buffer + table->query_at,
				(uint64_t)(table->block ?: table->log_size) << 32 | table->max);
	store64(nic, buffer + 120,
		(uint64_t)TIMER_BUCKETS << 32 | HASH_MULTIPLIER << 16 | MAX_CEQS);
}

/* The driver sends the counts that it wants, and gets each back with its table's address. */
bool hmc_commit(struct x722 *nic, uint64_t buffer)
{
	uint64_t base = FIRST_SEGMENT * SEGMENT;

	for (const struct table *table = tables; table < tables + ARRAY_SIZE(tables); table++) {
		uint64_t at = buffer + table->commit_at;
		uint32_t count = table->query_at < 0 ? table->max : load64(nic, at);

		store64(nic, at, base / BASE_UNIT << 32 | count);
		base += ROUND_UP((uint64_t)count << table->log_size, BASE_UNIT);
	}
	nic->hmc.granted_qps = load64(nic, buffer);
	nic->hmc.end_segment = DIV_ROUND_UP(base, SEGMENT);
	return nic->hmc.end_segment <= FIRST_SEGMENT + nic->segment_budget;
}

bool hmc_set_segment(struct x722 *nic, uint64_t command, uint64_t descriptor)
{
	unsigned index = command % MAX_SEGMENTS;

	if (index < FIRST_SEGMENT || index >= nic->hmc.end_segment) {
		complain(nic, "segment %u lies outside the tables", index);
		return false;
	}
	nic->hmc.segments[index] = descriptor;
	return true;
}

/* The driver adds a page by writing to the segment's directory, so pages are counted from there. */
struct hmc_holdings hmc_count(struct x722 *nic)
{
	struct hmc_holdings held = {};

	for (int i = 0; i < MAX_SEGMENTS; i++) {
		uint64_t descriptor = nic->hmc.segments[i];

		if (!(descriptor & ENTRY_VALID))
			continue;
		if (descriptor & SEGMENT_IS_DIRECT) {
			held.direct_segments++;
			continue;
		}
		held.paged_segments++;
		for (int page = 0; page < PAGES_IN_SEGMENT; page++)
			held.pages +=
				load64(nic, (descriptor & ~0xfffull) + 8 * page) & ENTRY_VALID;
	}
	return held;
}
