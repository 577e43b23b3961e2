// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../memory_file.h"
#include "../unit.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <wchar.h>

#include "base/array.h"
#include "base/map.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/units.h"

static void random_text(uint64_t *seed, char *text, size_t size)
{
	static const char awkward[] = "\\x41 =\t\r\n'\x1b\xc2\x9b\xe2\x80\xae\xf0\x9f\xed\xa0";
	size_t length = random_below(seed, size);

	for (size_t i = 0; i < length; i++)
		text[i] = (char)(random_below(seed, 2) ?
					 awkward[random_below(seed, sizeof(awkward) - 1)] :
					 1 + (int)random_below(seed, 255));
	text[length] = '\0';
}

static void numbers_are_strict(void **state)
{
	static const char *const bad[] = { NULL, "", " 1", "1 ", "+1", "-1", "1x", "0x1", "1.0" };
	uint64_t value = 7;
	int64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse_u64(bad[i], &value), -EINVAL);
	assert_int_equal(parse_u64("18446744073709551616", &value), -ERANGE);
	assert_int_equal(parse_hex("0x", &value), -EINVAL);
	assert_int_equal(parse_hex("0x0x1", &value), -EINVAL);
	assert_int_equal(value, 7);
	assert_int_equal(parse_i64("9223372036854775808", &number), -ERANGE);
	assert_int_equal(parse_i64("-9223372036854775808", &number), 0);
	assert_true(number == INT64_MIN);
}

static void printed_numbers_parse_back(void **state)
{
	uint64_t seed = 1, value;

	for (int round = 0; round < 2000; round++) {
		uint64_t number = random_next(&seed) >> random_below(&seed, 64);
		AUTO_FREE char *decimal = xasprintf("%" PRIu64, number);
		AUTO_FREE char *hex = xasprintf(round % 2 ? "0X%" PRIX64 : "%" PRIx64, number);

		assert_true(!parse_u64(decimal, &value) && value == number);
		assert_true(!parse_hex(hex, &value) && value == number);
	}
}

static void sizes_take_binary_suffixes(void **state)
{
	uint64_t bytes;

	assert_true(!parse_size("4096", &bytes) && bytes == 4096);
	assert_true(!parse_size("64k", &bytes) && bytes == 64 * KIB);
	assert_true(!parse_size("1.5MiB", &bytes) && bytes == 1536 * KIB);
	assert_int_equal(parse_size("16E", &bytes), -ERANGE);
	assert_int_equal(parse_size("1.5", &bytes), -EINVAL);
	assert_int_equal(parse_size("1Ki", &bytes), -EINVAL);
}

static void figures_round_into_the_next_unit(void **state)
{
	assert_string_equal(format_bytes(1023).text, "1023 B");
	assert_string_equal(format_bytes(MIB - 1).text, "1.0 MiB");
	assert_string_equal(format_bytes(UINT64_MAX).text, "16.0 EiB");
	assert_string_equal(format_bytes_change(-4096).text, "-4.0 KiB");
	assert_string_equal(format_duration(999.6).text, "1.00 us");
	assert_string_equal(format_duration(12345678).text, "12.3 ms");
}

static void pci_addresses_are_as_the_kernel_spells_them(void **state)
{
	assert_true(is_pci_address("0000:01:00.0"));
	assert_true(is_pci_address("10000:e1:1f.7"));
	assert_false(is_pci_address("pci0000:00"));
	assert_false(is_pci_address("0000:01:00.8"));
	assert_false(is_pci_address("0000:00:1c.0:pcie001"));
	assert_false(is_pci_address("0000:01"));
}

/* Judged by the C library's own decoder. */
static void printable_text_is_utf8_without_controls(void **state)
{
	AUTO_FREE char *kept = text_printable("caf\xc3\xa9 \x1b[2J\xff");
	uint64_t seed = 2;

	assert_string_equal(kept, "caf\xc3\xa9 \\x1b[2J\\xff");
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 5000; round++) {
		AUTO_FREE char *safe = NULL;
		AUTO_FREE char *again = NULL;
		wchar_t wide[256];
		char text[40];

		random_text(&seed, text, sizeof(text));
		safe = text_printable(text);
		again = text_printable(safe);
		assert_string_equal(safe, again);
		assert_true(mbstowcs(wide, safe, ARRAY_SIZE(wide)) < ARRAY_SIZE(wide));
		for (const wchar_t *at = wide; *at; at++)
			assert_true(*at >= 0x20 && (*at < 0x7f || *at > 0x9f) && *at != 0x202e);
	}
}

static void records_carry_any_value(void **state)
{
	uint64_t seed = 3;

	for (int round = 0; round < 5000; round++) {
		AUTO_BUFFER struct buffer text = { 0 };
		struct record record;
		char value[40], *rest;

		random_text(&seed, value, sizeof(value));
		record_begin(&text, "type");
		record_text(&text, "value", value);
		record_number(&text, "after", 1);
		record_end(&text);
		rest = text.data;
		assert_true(record_next(&rest, &record));
		assert_string_equal(record_get(&record, "value"), value);
		assert_true(record_flag(&record, "after"));
		assert_false(record_next(&rest, &record));
	}
}

static void check_paste(const char *bytes, size_t size)
{
	AUTO_BUFFER struct buffer text = { 0 };

	assert_int_equal(read_as_input(bytes, size, &text), 0);
	assert_string_equal(text.data, "a b\nc\n");
}

#define CHECK_PASTE(literal) check_paste(literal, sizeof(literal) - 1)

static void pasted_text_reads_like_clean_text(void **state)
{
	CHECK_PASTE("a b\r\nc\r\n");
	CHECK_PASTE("a b\rc\r\r\n");
	CHECK_PASTE("\357\273\277a\302\240b\nc\n");
	CHECK_PASTE("\377\376a\0 \0b\0\r\0\n\0c\0\n\0");
	CHECK_PASTE("\376\377\0a\0 \0b\0\n\0c\0\n");
	CHECK_PASTE("> >\ta b\n>\033[1;31mc\033[m\033[K\n");
}

static void carriage_returns_alone_keep_a_blank_line(void **state)
{
	AUTO_BUFFER struct buffer text = { 0 };

	assert_int_equal(read_as_input("a\r\rb\r", 5, &text), 0);
	assert_string_equal(text.data, "a\n\nb\n");
}

/* Each byte of the sample in turn is the first of the second block. */
static void a_block_may_end_anywhere(void **state)
{
	static const char plain[] = "\n> >  a\302\240>b\r\n\357\273\277\033[1mc\360\237\230\200\r";
	static const char wide[] = "\n\0>\0a\0\240\0>\0b\0\r\0\n\0c\0\x3d\xd8\0\xde\r\0";

	for (size_t before = 64 * KIB - sizeof(plain); before <= 64 * KIB; before++) {
		AUTO_FREE char *bytes = xcalloc(2, 64 * KIB);
		AUTO_BUFFER struct buffer text = { 0 };

		memset(bytes, 'x', before);
		memcpy(bytes + before, plain, sizeof(plain));
		assert_int_equal(read_as_input(bytes, before + sizeof(plain) - 1, &text), 0);
		assert_string_equal(text.data + before, "\na >b\nc\360\237\230\200\n");
		if (before % 2)
			continue;
		bytes[0] = '\377';
		bytes[1] = '\376';
		memcpy(bytes + before, wide, sizeof(wide));
		buffer_truncate(&text, 0);
		assert_int_equal(read_as_input(bytes, before + sizeof(wide) - 1, &text), 0);
		assert_string_equal(strchr(text.data, '\n'), "\na >b\nc\360\237\230\200\n");
	}
}

static void shell_words_are_quoted_when_needed(void **state)
{
	AUTO_FREE char *plain = text_shell_word("0000:01:00.0");
	AUTO_FREE char *quoted = text_shell_word("a'$(b)");

	assert_string_equal(plain, "0000:01:00.0");
	assert_string_equal(quoted, "'a'\\''$(b)'");
}

static void maps_and_arrays_keep_what_was_put(void **state)
{
	struct strings keys = { 0 };
	struct arena arena = { 0 };
	struct map map = { 0 };

	for (int i = 0; i < 20000; i++) {
		char *key = arena_printf(&arena, "key %d", i);

		*array_push(&arena, &keys) = key;
		map_put(&map, key, NULL);
		map_put(&map, key, key);
	}
	assert_int_equal(map.count, keys.count);
	for (size_t i = 0; i < keys.count; i++) {
		AUTO_FREE char *key = xasprintf("key %zu", i);

		assert_ptr_equal(map_get(&map, key), keys.items[i]);
	}
	assert_null(map_get(&map, "key -1"));
	map_release(&map);
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_strict),
		cmocka_unit_test(printed_numbers_parse_back),
		cmocka_unit_test(sizes_take_binary_suffixes),
		cmocka_unit_test(figures_round_into_the_next_unit),
		cmocka_unit_test(pci_addresses_are_as_the_kernel_spells_them),
		cmocka_unit_test(printable_text_is_utf8_without_controls),
		cmocka_unit_test(records_carry_any_value),
		cmocka_unit_test(pasted_text_reads_like_clean_text),
		cmocka_unit_test(carriage_returns_alone_keep_a_blank_line),
		cmocka_unit_test(a_block_may_end_anywhere),
		cmocka_unit_test(shell_words_are_quoted_when_needed),
		cmocka_unit_test(maps_and_arrays_keep_what_was_put),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
