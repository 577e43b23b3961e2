// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * No lock is held, so a table may be freed and filled with anything while it is copied. A copy
 * counts only if every link from the IOMMU group down to it still holds right after it. A page may
 * also be unmapped and freed before its owner is looked up, and would then pass for the driver's.
 * So the table is copied again between the lookups, and only entries that are in every copy count.
 */
#include "bpf/iommu/table.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"

/*
 * A job that frees a buffer and registers another tends to get the same pages at the same I/O
 * addresses. The copies must come closer together than it can do that.
 */
enum {
	RUNS_PER_COPY = 4
};

struct descent {
	const struct io_table *table;
	struct physical_memory *memory;
	int64_t deadline;
	struct reach *reach;
	struct error *error;
	/* By level: the entry that is being followed. */
	struct {
		uint64_t address, raw;
	} links[IO_MOST_LEVELS];
};

/* Up to PEEK_ENTRIES of one table. */
struct slice {
	unsigned int level;
	uint64_t address, count;
	struct peek_table first, latest;
	bool changed[PEEK_ENTRIES];
	struct io_entry entries[PEEK_ENTRIES];
	/* Leaves that follow each other and map adjacent frames, and their owners. */
	struct run {
		uint64_t first_entry, end_entry;
		struct span span;
		size_t first_owner, end_owner;
	} runs[PEEK_ENTRIES];
	size_t run_count;
	struct owned_spans owners;
};

void reach_release(struct reach *reach)
{
	frames_release(&reach->driver);
	frames_release(&reach->pinned);
}

static void slice_free(struct slice *slice)
{
	free(slice->owners.items);
	free(slice);
}
DEFINE_CLEANUP(struct slice *, slice_free)

static bool out_of_time(const struct descent *descent)
{
	descent->reach->cut_short |= monotonic_ms() > descent->deadline;
	return descent->reach->cut_short;
}

/* The hardware sets accessed and dirty bits. */
static bool means_the_same(const struct io_table *table, unsigned int level, uint64_t raw,
			   uint64_t other)
{
	struct io_entry a, b;

	if (raw == other)
		return true;
	a = io_entry_decode(table, level, 0, raw);
	b = io_entry_decode(table, level, 0, other);
	return a.kind == b.kind && a.address == b.address;
}

static bool copy_slice(const struct descent *descent, const struct slice *slice,
		       struct peek_table *copy)
{
	const struct io_table *table = descent->table;
	struct kernel_memory *kernel = descent->memory->kernel;

	copy->address = slice->address;
	copy->count = slice->count;
	copy->link_count = table->levels - slice->level;
	copy->link_addresses[0] = table->domain_pointer;
	for (unsigned int i = 1; i < copy->link_count; i++)
		copy->link_addresses[i] = descent->links[table->levels - i].address;
	if (!kernel->peek_table(kernel, copy) || copy->links[0] != table->domain)
		return false;
	for (unsigned int i = 1; i < copy->link_count; i++)
		if (!means_the_same(table, table->levels - i, descent->links[table->levels - i].raw,
				    copy->links[i]))
			return false;
	return true;
}

static bool copy_again(const struct descent *descent, struct slice *slice)
{
	const unsigned long long *first = slice->first.entries, *latest = slice->latest.entries;

	if (!copy_slice(descent, slice, &slice->latest))
		return false;
	if (memcmp(first, latest, slice->count * sizeof(*first)) != 0)
		for (uint64_t i = 0; i < slice->count; i++)
			slice->changed[i] |=
				!means_the_same(descent->table, slice->level, first[i], latest[i]);
	return true;
}

/* A page is held whole, however little of it is mapped. */
static struct span leaf_frames(const struct descent *descent, const struct slice *slice,
			       uint64_t index)
{
	uint64_t first = slice->entries[index].address;
	uint64_t last = first + io_leaf_size(descent->table, slice->level) - 1;
	unsigned int shift = descent->memory->ram.page_shift;

	return (struct span){ first >> shift, (last >> shift) + 1 };
}

/* I/O addresses are given out downwards, so a run's frames fall as often as they rise. */
static void add_leaf(struct slice *slice, uint64_t index, struct span span)
{
	struct run *last = slice->run_count ? &slice->runs[slice->run_count - 1] : NULL;

	if (last && last->end_entry == index && span.first <= last->span.end &&
	    span.end >= last->span.first) {
		last->end_entry++;
		last->span = (struct span){ MIN(span.first, last->span.first),
					    MAX(span.end, last->span.end) };
	} else {
		slice->runs[slice->run_count++] = (struct run){ index, index + 1, span };
	}
}

static int look_up_run(const struct descent *descent, struct slice *slice, struct run *run)
{
	int err = 0;

	run->first_owner = slice->owners.count;
	array_for_each(ram, &descent->memory->ram.spans) {
		struct span rest = span_overlap(run->span, *ram);

		/* Only a large leaf takes long enough to be worth the clock. */
		while (!err && rest.first < rest.end && !(slice->level && out_of_time(descent)))
			err = owners_look_up(&descent->memory->flags, &rest, &slice->owners);
	}
	run->end_owner = slice->owners.count;
	return err ? error_errno(descent->error, err, "cannot read /proc/kpageflags") : 0;
}

static void count_frames(struct reach *reach, const struct slice *slice, const struct run *run,
			 struct span span)
{
	for (size_t i = run->first_owner; i < run->end_owner; i++) {
		const struct owned_span *owned = &slice->owners.items[i];

		if (owned->owner != OWNER_NOBODY)
			frames_add(owned->owner == OWNER_DRIVER ? &reach->driver : &reach->pinned,
				   span_overlap(owned->span, span));
	}
}

static void count_run(const struct descent *descent, const struct slice *slice,
		      const struct run *run)
{
	bool whole = true;

	for (uint64_t i = run->first_entry; i < run->end_entry; i++)
		whole &= !slice->changed[i];
	if (whole)
		count_frames(descent->reach, slice, run, run->span);
	for (uint64_t i = run->first_entry; !whole && i < run->end_entry; i++)
		if (!slice->changed[i])
			count_frames(descent->reach, slice, run, leaf_frames(descent, slice, i));
}

static int walk_table(struct descent *descent, unsigned int level, uint64_t address);

static int follow(struct descent *descent, const struct slice *slice, uint64_t index)
{
	struct io_entry entry = slice->entries[index];

	if (entry.kind == IO_ENTRY_MALFORMED)
		return error_set(descent->error, -EUCLEAN, "it has an entry of an unknown format");
	if (!ram_has(&descent->memory->ram, entry.address))
		return error_set(descent->error, -EUCLEAN,
				 "an entry leads out of RAM, as it would with memory encryption");
	descent->links[slice->level].address = slice->address + index * sizeof(uint64_t);
	descent->links[slice->level].raw = slice->first.entries[index];
	return walk_table(descent, slice->level - 1, descent->memory->linear_map + entry.address);
}

static int walk_slice(struct descent *descent, struct slice *slice)
{
	int err = 0;

	slice->run_count = slice->owners.count = 0;
	memset(slice->changed, 0, sizeof(slice->changed));
	if (!copy_slice(descent, slice, &slice->first))
		return 0;
	for (uint64_t i = 0; i < slice->count; i++) {
		uint64_t raw = slice->first.entries[i];

		slice->entries[i] = raw ? io_entry_decode(descent->table, slice->level, i, raw) :
					  (struct io_entry){ IO_ENTRY_EMPTY };
		if (slice->entries[i].kind == IO_ENTRY_LEAF)
			add_leaf(slice, i, leaf_frames(descent, slice, i));
	}
	for (size_t i = 0; !err && i < slice->run_count; i++) {
		if (i && i % RUNS_PER_COPY == 0 && !copy_again(descent, slice))
			return 0;
		err = look_up_run(descent, slice, &slice->runs[i]);
	}
	if (err || !copy_again(descent, slice))
		return err;
	for (size_t i = 0; i < slice->run_count; i++)
		count_run(descent, slice, &slice->runs[i]);
	for (uint64_t i = 0; !err && i < slice->count; i++)
		if (slice->entries[i].kind > IO_ENTRY_LEAF && !slice->changed[i])
			err = follow(descent, slice, i);
	return err;
}

/* Upwards: the first 4 GiB of I/O addresses go first, so they hold what a driver took at probe. */
static int walk_table(struct descent *descent, unsigned int level, uint64_t address)
{
	const struct io_table *table = descent->table;
	unsigned int bits = level == table->levels - 1 ? table->root_bits : table->level_bits;
	CLEANUP(slice_free_pointer) struct slice *slice = xcalloc(1, sizeof(*slice));
	uint64_t count = UINT64_C(1) << bits;
	int err = 0;

	slice->level = level;
	slice->count = MIN(count, PEEK_ENTRIES);
	for (uint64_t i = 0; !err && i < count && !out_of_time(descent); i += slice->count) {
		slice->address = address + i * sizeof(uint64_t);
		err = walk_slice(descent, slice);
	}
	return err;
}

int io_table_walk(const struct io_table *table, struct physical_memory *memory, int64_t deadline,
		  struct reach *reach, struct error *error)
{
	struct descent descent = { table, memory, deadline, reach, error };

	return walk_table(&descent, table->levels - 1, table->root);
}
