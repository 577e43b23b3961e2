// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The walk, on tables built here in every format. That reaches what no emulated IOMMU has: AMD's
 * second format, Arm's 64 KiB granule, and a change at a chosen moment.
 */
#include <linux/kernel-page-flags.h>
#include <sys/mman.h>
#include <time.h>

#include "base/units.h"
#include "bpf/iommu/table.h"
#include "unit.h"

#define LINEAR_MAP UINT64_C(0xffff888000000000)
#define FLAG(name) (UINT64_C(1) << KPF_##name)
#define NEVER INT64_MAX
#define FIRST_DATA GIB
#define RAM_END (4 * GIB)

enum {
	DOMAIN = 0xd0,
	TABLES_SIZE = 16 * MIB, /* from physical 0, whose first word points to the domain */
};

static struct machine {
	struct kernel_memory kernel;
	struct physical_memory memory;
	struct io_table table;
	uint64_t words[TABLES_SIZE / 8], used;
	void (*meddle)(struct peek_table *copy, bool links_read);
	unsigned int copies;
	time_t seconds;
} machine;

static const struct io_table shapes[] = {
	{ IO_FORMAT_VTD, 4, 9, 9 },    { IO_FORMAT_VTD, 5, 9, 9 },    { IO_FORMAT_AMD_V1, 3, 9, 9 },
	{ IO_FORMAT_AMD_V1, 6, 9, 9 }, { IO_FORMAT_AMD_V2, 4, 9, 9 }, { IO_FORMAT_ARM, 4, 9, 9 },
	{ IO_FORMAT_ARM, 3, 9, 13 },   { IO_FORMAT_ARM, 4, 11, 1 },   { IO_FORMAT_ARM, 3, 13, 6 },
};

static uint64_t *word_at(uint64_t address)
{
	assert_in_range(address - LINEAR_MAP, 0, TABLES_SIZE - 8);
	return &machine.words[(address - LINEAR_MAP) / 8];
}

static bool peek_table(struct kernel_memory *kernel, struct peek_table *copy)
{
	machine.copies++;
	memcpy(copy->entries, word_at(copy->address), copy->count * 8);
	if (machine.meddle)
		machine.meddle(copy, false);
	for (uint64_t i = 0; i < copy->link_count; i++)
		copy->links[i] = *word_at(copy->link_addresses[i]);
	if (machine.meddle)
		machine.meddle(copy, true);
	return true;
}

static uint64_t new_table(void)
{
	machine.used += 64 * KIB;
	memset(word_at(LINEAR_MAP + machine.used), 0, 64 * KIB);
	return machine.used;
}

static void start(const struct io_table *shape)
{
	static struct span ram;
	unsigned int shift = shape->level_bits + 3;

	ram = (struct span){ 0, RAM_END >> shift };
	if (machine.memory.kernel)
		close(machine.memory.flags.fd);
	machine.kernel.peek_table = peek_table;
	machine.memory = (struct physical_memory){
		&machine.kernel, LINEAR_MAP, { shift, { &ram, 1 } }, { memfd_create("flags", 0) }
	};
	assert_int_equal(ftruncate(machine.memory.flags.fd, (off_t)ram.end * 8), 0);
	machine.used = machine.copies = 0;
	machine.seconds = 1;
	machine.meddle = NULL;
	machine.words[0] = DOMAIN;
	machine.table = *shape;
	machine.table.root = LINEAR_MAP + new_table();
	machine.table.domain = DOMAIN;
	machine.table.domain_pointer = LINEAR_MAP;
}

/* With the bits that the drivers set beside the address, from the three specifications. */
static uint64_t encode(unsigned int level, bool is_leaf, uint64_t address)
{
	switch (machine.table.format) {
	case IO_FORMAT_VTD:
		return address | (is_leaf ? 0x802 : 3) | (is_leaf && level ? 0x80 : 0);
	case IO_FORMAT_AMD_V1:
		return address | UINT64_C(3) << 61 | 1 | (is_leaf ? 0 : level << 9);
	case IO_FORMAT_AMD_V2:
		return address | 0x27 | (is_leaf && level ? 0x80 : 0);
	default:
		return address | (is_leaf ? UINT64_C(3) << 53 | 0xf44 : 0) |
		       (is_leaf && level ? 1 : 3);
	}
}

/* The entry at that level for an I/O address, with the tables above it. */
static uint64_t *slot(uint64_t iova, unsigned int wanted)
{
	const struct io_table *table = &machine.table;
	uint64_t at = table->root;

	for (unsigned int level = table->levels - 1;; level--) {
		unsigned int shift = 3 + (level + 1) * table->level_bits;
		unsigned int bits =
			level == table->levels - 1 ? table->root_bits : table->level_bits;
		uint64_t *entry = word_at(at) + (iova >> shift & ((UINT64_C(1) << bits) - 1));

		if (level == wanted)
			return entry;
		if (!*entry)
			*entry = encode(level, false, new_table());
		at = LINEAR_MAP + (*entry & 0xffff0000);
	}
}

static void map(uint64_t iova, unsigned int level, uint64_t address)
{
	*slot(iova, level) = encode(level, true, address);
}

static void set_flags(uint64_t frame, uint64_t count, uint64_t flags)
{
	while (count--)
		assert_int_equal(pwrite(machine.memory.flags.fd, &flags, 8, (off_t)frame++ * 8), 8);
}

static void walks_to(uint64_t driver, uint64_t pinned)
{
	AUTO_REACH struct reach reach = { 0 };

	assert_int_equal(io_table_walk(&machine.table, &machine.memory, NEVER, &reach, NULL), 0);
	assert_int_equal(reach.driver.count, driver);
	assert_int_equal(reach.pinned.count, pinned);
	assert_false(reach.cut_short);
}

static void fails_with(const char *words)
{
	AUTO_REACH struct reach reach = { 0 };
	struct error error;

	assert_true(io_table_walk(&machine.table, &machine.memory, NEVER, &reach, &error) < 0);
	assert_non_null(strstr(error.text, words));
}

static void random_tables_give_their_frames(void **state)
{
	enum {
		FRAMES = 2048
	};

	for (uint64_t round = 0, seed = 14; round < 5 * ARRAY_SIZE(shapes); round++) {
		const struct io_table *shape = &shapes[round % ARRAY_SIZE(shapes)];
		uint64_t shift = shape->level_bits + 3, base = FIRST_DATA >> shift, iova = 0;
		uint64_t top = UINT64_C(1) << 38, large = UINT64_C(1) << shape->level_bits;
		AUTO_REACH struct reach reach = { 0 };
		bool mapped[FRAMES] = { 0 };
		uint64_t count = large;

		start(shape);
		for (uint64_t frame = 0; frame < FRAMES; frame += 3)
			set_flags(base + frame, 1, FLAG(ANON));
		for (int run = 0; run < 60; run++) {
			uint64_t frame = 100 + random_below(&seed, FRAMES - 200);
			int step = (int)random_below(&seed, 3) - 1;

			iova += random_below(&seed, 2) * random_below(&seed, 300);
			for (uint64_t left = random_below(&seed, 90); left--; frame += step) {
				map(iova++ << shift, 0, (base + frame) << shift);
				count += !mapped[frame];
				mapped[frame] = true;
			}
		}
		map(top, 1, 2 * GIB);
		map(top + (large << shift), 1, 2 * GIB);
		map(top + (2 * large << shift), 1, 8 * GIB); /* a peer's BAR */
		assert_int_equal(
			io_table_walk(&machine.table, &machine.memory, NEVER, &reach, NULL), 0);
		assert_int_equal(reach.driver.count + reach.pinned.count, count);
		for (uint64_t frame = 0; frame < FRAMES; frame++)
			assert_int_equal(
				frames_within(frame % 3 ? &reach.driver : &reach.pinned,
					      (struct span){ base + frame, base + frame + 1 }),
				mapped[frame]);
	}
}

static void amd_repeats_a_large_page_over_its_slots(void **state)
{
	start(&shapes[2]);
	/* 32 KiB: the two address bits above the 12 are set, and the third is clear. */
	for (uint64_t page = 8; page < 16; page++)
		*slot(page << 12, 0) = FIRST_DATA | 0x3000 | 7 << 9 | 1;
	walks_to(8, 0);
}

static void arm_keeps_high_address_bits_low_in_the_entry(void **state)
{
	assert_int_equal(io_entry_decode(&shapes[8], 0, 0, 0x123450000 | 0x9000 | 3).address,
			 0x9000123450000);
}

static void a_huge_page_is_looked_up_once(void **state)
{
	start(&shapes[0]);
	set_flags((FIRST_DATA + GIB / 2) >> 12, 1, FLAG(HUGE) | FLAG(COMPOUND_TAIL));
	map(0, 2, FIRST_DATA);
	walks_to(0, GIB >> 12);
	assert_int_equal(machine.memory.flags.lookups, 1);
}

static void half_a_block_of_huge_page_is_not_all_of_it(void **state)
{
	uint64_t first = FIRST_DATA >> 12;

	start(&shapes[0]);
	set_flags(first + 256, 1, FLAG(THP) | FLAG(COMPOUND_HEAD));
	set_flags(first + 257, 255, FLAG(THP) | FLAG(COMPOUND_TAIL));
	map(0, 1, FIRST_DATA);
	walks_to(256, 256);
}

static void free_and_reserved_pages_are_nobodys(void **state)
{
	static const uint64_t flags[] = { FLAG(BUDDY), FLAG(ZERO_PAGE), UINT64_C(1) << 32,
					  FLAG(SLAB),  FLAG(UPTODATE),	FLAG(SWAPBACKED) };

	start(&shapes[0]);
	for (uint64_t i = 0; i < ARRAY_SIZE(flags); i++) {
		set_flags((FIRST_DATA >> 12) + i, 1, flags[i]);
		map(i << 12, 0, FIRST_DATA + (i << 12));
	}
	walks_to(1, 2);
}

static bool is_last_level(const struct peek_table *copy)
{
	return copy->link_count == machine.table.levels;
}

/* The table above the last is freed as well, and still holds its old entry. */
static void free_two_levels(struct peek_table *copy, bool links_read)
{
	if (links_read || !is_last_level(copy))
		return;
	*word_at(copy->link_addresses[2]) = 0;
	copy->entries[7] = encode(0, true, 2 * GIB);
}

/* It is freed, reused and back in its place between the copy and the look at its links. */
static void borrow_once(struct peek_table *copy, bool links_read)
{
	if (links_read || !is_last_level(copy))
		return;
	copy->entries[7] = encode(0, true, 2 * GIB);
	machine.meddle = NULL;
}

/* A process's page, which has no flags left by the time that they are read. */
static void unmap_after_the_copy(struct peek_table *copy, bool links_read)
{
	if (links_read && is_last_level(copy))
		*slot(4 * KIB, 0) = 0;
}

static void set_accessed_bits(struct peek_table *copy, bool links_read)
{
	for (unsigned int level = 0; is_last_level(copy) && level < machine.table.levels; level++)
		*slot(0, level) |= 0x100;
}

static void drop_the_domain(struct peek_table *copy, bool links_read)
{
	if (is_last_level(copy))
		machine.words[0] = 0;
}

static void a_change_under_the_walk_adds_no_frame(void **state)
{
	static const struct {
		void (*meddle)(struct peek_table *copy, bool links_read);
		uint64_t frames;
	} cases[] = {
		{ free_two_levels, 0 },	  { borrow_once, 3 },	  { unmap_after_the_copy, 2 },
		{ set_accessed_bits, 3 }, { drop_the_domain, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start(&shapes[0]);
		for (uint64_t page = 0; page < 3; page++)
			map(page << 12, 0, FIRST_DATA + (page << 12));
		machine.meddle = cases[i].meddle;
		walks_to(cases[i].frames, 0);
	}
}

enum {
	SCATTERED = 40
};

/* A job frees its buffer, and after the lookups has the same pages at the same addresses. */
static void unmap_and_map_again(struct peek_table *copy, bool links_read)
{
	bool is_back = machine.memory.flags.lookups >= SCATTERED;

	if (!is_last_level(copy) || links_read || !machine.memory.flags.lookups || is_back)
		return;
	memset(copy->entries, 0, SCATTERED * sizeof(*copy->entries));
}

static void a_mapping_that_goes_and_comes_back_is_not_the_drivers(void **state)
{
	start(&shapes[0]);
	for (uint64_t page = 0; page < SCATTERED; page++)
		map(page << 12, 0, FIRST_DATA + (2 * page << 12));
	machine.meddle = unmap_and_map_again;
	walks_to(0, 0);
}

static void an_entry_that_makes_no_sense_fails_the_walk(void **state)
{
	start(&shapes[2]);
	*slot(0, 1) = encode(2, false, new_table());
	fails_with("unknown format");
	/* The encryption bit of many EPYCs. */
	*slot(0, 1) = encode(1, false, new_table()) | UINT64_C(1) << 47;
	fails_with("out of RAM");
}

static void nothing_is_read_after_the_deadline(void **state)
{
	AUTO_REACH struct reach reach = { 0 };

	start(&shapes[0]);
	map(0, 0, FIRST_DATA);
	assert_int_equal(io_table_walk(&machine.table, &machine.memory, 0, &reach, NULL), 0);
	assert_true(reach.cut_short);
	assert_int_equal(machine.copies, 0);
}

/* The walk's own clock, which a test can put forward. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	*tp = (struct timespec){ .tv_sec = machine.seconds };
	return 0;
}

static void take_a_second_for_each_table(struct peek_table *copy, bool links_read)
{
	if (is_last_level(copy))
		machine.seconds = (time_t)(copy->link_addresses[3] % (4 * KIB) / 8);
}

static void what_was_found_before_the_deadline_stands(void **state)
{
	AUTO_REACH struct reach reach = { 0 };

	start(&shapes[0]);
	for (uint64_t table = 0; table < 10; table++)
		map(table * 2 * MIB, 0, FIRST_DATA + (table << 12));
	machine.meddle = take_a_second_for_each_table;
	assert_int_equal(io_table_walk(&machine.table, &machine.memory, 3500, &reach, NULL), 0);
	assert_true(reach.cut_short);
	/* The fifth is the one during which it passes. */
	assert_in_range(reach.driver.count, 4, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_tables_give_their_frames),
		cmocka_unit_test(amd_repeats_a_large_page_over_its_slots),
		cmocka_unit_test(arm_keeps_high_address_bits_low_in_the_entry),
		cmocka_unit_test(a_huge_page_is_looked_up_once),
		cmocka_unit_test(half_a_block_of_huge_page_is_not_all_of_it),
		cmocka_unit_test(free_and_reserved_pages_are_nobodys),
		cmocka_unit_test(a_change_under_the_walk_adds_no_frame),
		cmocka_unit_test(a_mapping_that_goes_and_comes_back_is_not_the_drivers),
		cmocka_unit_test(an_entry_that_makes_no_sense_fails_the_walk),
		cmocka_unit_test(nothing_is_read_after_the_deadline),
		cmocka_unit_test(what_was_found_before_the_deadline_stands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
