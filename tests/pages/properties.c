// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "../unit.h"
#include "memory_file.h"

/* Returns the record's bytes. */
static uint64_t add_record(struct buffer *text, enum dump_format format, uint64_t *seed)
{
	static const char *const modules[] = { "", " [irdma]", " [mlx5_core]" };
	const char *module = modules[random_below(seed, ARRAY_SIZE(modules))];
	uint64_t order = random_below(seed, 11), pages = UINT64_C(1) << order;

	if (format == DUMP_PAGE_OWNER)
		buffer_printf(text,
			      "Page allocated via order %" PRIu64 ", mask 0x0()\nPFN 1\n"
			      " a+0x1/0x2\n b+0x3/0x4%s\n%s\n",
			      order, module, order % 3 ? "" : "Charged to memcg x\n");
	else if (format == DUMP_SHOW_STACKS)
		buffer_printf(text, " a+0x1/0x2%s\nnr_base_pages: %" PRIu64 "\n\n", module, pages);
	else if (format == DUMP_ALLOCINFO)
		buffer_printf(text, "%12" PRIu64 " 1 a.c:1%s func:a\n", pages * 4096, module);
	else
		buffer_printf(text, "0x1-0x2 %" PRIu64 " a+0x1/0x2%s pages=%" PRIu64 " vmalloc\n",
			      (pages + 1) * 4096, module, pages);
	return pages * 4096;
}

/* Wherever a file is cut, the whole records count, and a wrong total never goes unremarked. */
static void test_cut_anywhere(void **state)
{
	uint64_t seed = 1;

	for (enum dump_format format = DUMP_PAGE_OWNER; format <= DUMP_VMALLOCINFO; format++) {
		AUTO_BUFFER struct buffer text = { 0 };
		uint64_t before = add_record(&text, format, &seed);

		for (int record = 0; record < 8; record++) {
			size_t start = text.size;
			uint64_t after = before + add_record(&text, format, &seed);

			for (size_t size = start; size <= text.size; size++) {
				CLEANUP(dump_release) struct dump dump;
				bool began = size - start > strspn(text.data + start, " ");

				assert_int_equal(dump_read_bytes(text.data, size, &dump), 0);
				assert_in_range(dump.owners.total_bytes, before, after);
				assert_int_equal(dump.skipped.count, 0);
				if (began && dump.owners.total_bytes != after)
					assert_true(dump.cut);
				if (size == text.size)
					assert_false(dump.cut);
			}
			before = after;
		}
	}
}

static void assert_same_dump(const struct dump *a, const struct dump *b)
{
	assert_int_equal(a->records, b->records);
	assert_int_equal(a->skipped.count, b->skipped.count);
	assert_int_equal(a->skipped.first, b->skipped.first);
	assert_int_equal(a->cut, b->cut);
	assert_int_equal(a->owners.stacks.count, b->owners.stacks.count);
	for (size_t i = 0; i < a->owners.stacks.count; i++) {
		assert_string_equal(a->owners.stacks.items[i]->frames,
				    b->owners.stacks.items[i]->frames);
		assert_int_equal(a->owners.stacks.items[i]->bytes,
				 b->owners.stacks.items[i]->bytes);
	}
}

/* A space at the end of each line keeps every record off the fast path. */
static void test_fast_path_agrees_on_damaged_dumps(void **state)
{
	static const char damage[] = "\n\n  x9[\0";
	uint64_t seed = 2;

	for (int round = 0; round < 300; round++) {
		AUTO_BUFFER struct buffer text = { 0 };
		AUTO_BUFFER struct buffer spaced = { 0 };
		CLEANUP(dump_release) struct dump fast;
		CLEANUP(dump_release) struct dump slow;

		/* Now and then, more than one block. */
		for (int i = round % 50 ? 30 : 4000; i; i--)
			add_record(&text, DUMP_PAGE_OWNER, &seed);
		for (int i = 0; i < 8; i++) {
			size_t at = random_below(&seed, text.size);

			text.data[at] = damage[random_below(&seed, sizeof(damage) - 1)];
		}
		for (size_t i = 0; i < text.size; i++) {
			if (text.data[i] == '\n')
				buffer_puts(&spaced, " ");
			buffer_append(&spaced, text.data + i, 1);
		}
		assert_int_equal(dump_read_bytes(text.data, text.size, &fast),
				 dump_read_bytes(spaced.data, spaced.size, &slow));
		assert_same_dump(&fast, &slow);
	}
}

/* Breaks lines as a terminal does, and leaves `gap` after each. */
static void fold(const struct buffer *text, size_t width, const char *gap, struct buffer *folded)
{
	for (size_t i = 0, column = 0; i < text->size; i++) {
		if (text->data[i] == '\n' || column == width) {
			buffer_printf(folded, "\n%s", gap);
			column = 0;
		}
		if (text->data[i] != '\n') {
			buffer_append(folded, text->data + i, 1);
			column++;
		}
	}
}

static void test_a_folded_dump_has_the_right_total_or_none(void **state)
{
	uint64_t seed = 3;

	for (enum dump_format format = DUMP_PAGE_OWNER; format <= DUMP_VMALLOCINFO; format++) {
		for (size_t width = 24; width <= 80; width++) {
			AUTO_BUFFER struct buffer text = { 0 }, folded = { 0 };
			CLEANUP(dump_release) struct dump dump;
			uint64_t total = 0;

			for (int record = 0; record < 20; record++)
				total += add_record(&text, format, &seed);
			fold(&text, width, random_below(&seed, 2) ? "\n" : "", &folded);
			if (dump_read_bytes(folded.data, folded.size, &dump))
				assert_in_range(width, 24, 47);
			else
				assert_int_equal(dump.owners.total_bytes, total);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_cut_anywhere),
		cmocka_unit_test(test_a_folded_dump_has_the_right_total_or_none),
		cmocka_unit_test(test_fast_path_agrees_on_damaged_dumps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
