// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/stored.h"

#include <errno.h>

#include "base/file.h"
#include "reclaim/settle.h"
#include "tests/reclaim/samples.h"
#include "tests/unit.h"

#define PARKED "rdmacost-parked version=1\n"
#define ENTRY "function action=function driver=mlx5_core vendor=0x15b3 device=0x1021 "

static int parse(struct arena *arena, enum state_file which, const char *text,
		 struct parkings *parkings, struct error *error)
{
	AUTO_BUFFER struct buffer copy = { 0 };

	buffer_puts(&copy, text);
	return parkings_parse(arena, which, &copy, parkings, error);
}

static const char *random_text(struct arena *arena, uint64_t *seed)
{
	size_t size = 1 + random_below(seed, 12);
	char *text = arena_alloc(arena, size + 1);

	for (size_t i = 0; i < size; i++)
		text[i] = (char)(1 + random_below(seed, 255));
	return text;
}

static void any_name_survives_the_journal(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		CLEANUP(arena_release) struct arena arena = { 0 };
		AUTO_BUFFER struct buffer text = { 0 };
		struct saved_netdev netdev = { random_text(&arena, &seed),
					       .mtu = random_next(&seed) };
		struct parking entry = {
			.action = PARKED_FUNCTION,
			.phase = 1 + random_below(&seed, PHASE_COUNT - 1),
			.pci = "0002:01:00.1",
			.driver = "mlx5_core",
			.device_id = random_below(&seed, 0x10000),
			.override = random_text(&arena, &seed),
			.netdevs = { &netdev, 1 },
		};
		struct parkings read, written = { (struct parking *[]){ &entry }, 1 };

		parkings_format(STATE_JOURNAL, &written, &text);
		assert_int_equal(parkings_parse(&arena, STATE_JOURNAL, &text, &read, NULL), 0);
		assert_int_equal(read.count, 1);
		assert_int_equal(read.items[0]->phase, entry.phase);
		assert_int_equal(read.items[0]->device_id, entry.device_id);
		assert_string_equal(read.items[0]->override, entry.override);
		assert_string_equal(read.items[0]->netdevs.items[0].name, netdev.name);
		assert_int_equal(read.items[0]->netdevs.items[0].mtu, netdev.mtu);
	}
}

static void bad_lines_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "function pci=0000:01:00.0\n",
		  "does not start with 'rdmacost-parked version=1'" },
		{ "rdmacost-parked version=2\n", "it has version 2" },
		{ PARKED ENTRY "pci=../../x\n", "line 2: pci=" },
		{ PARKED "\n# why\nall action=function driver=../x\n", "line 4: driver=" },
		{ PARKED "all action=both driver=x\n", "line 2: action=" },
		{ PARKED ENTRY "pci=0000:01:00.0 link_wait_ms=soon\n", "line 2: link_wait_ms=" },
		{ PARKED "netdev name=eth0\n", "line 2: unexpected 'netdev'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(arena_release) struct arena arena = { 0 };
		struct parkings parkings;
		struct error error;

		assert_true(parse(&arena, STATE_PARKED, cases[i][0], &parkings, &error) < 0);
		assert_non_null(strstr(error.text, cases[i][1]));
		assert_int_equal(parkings.count, 0);
	}
}

static void hardware_is_known_by_identity_not_address(void **state)
{
	static const char text[] = PARKED				  /**/
		ENTRY "pci=0000:01:00.0 mac=02:00:00:00:00:aa guid=1:2\n" /**/
		ENTRY "pci=0000:05:00.0 mac=02:00:00:00:00:AA\n"	  /**/
		ENTRY "pci=0000:06:00.0 guid=1:2\n"			  /**/
		ENTRY "pci=0000:01:00.1 mac=02:00:00:00:00:aa guid=1:2\n" /**/
		ENTRY "pci=0000:01:00.0 mac=02:00:00:00:00:bb guid=3:4\n" /**/
		ENTRY "pci=0000:01:00.0\n";
	static const bool same[] = { true, true, true, false, false, false };
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct parkings all;

	assert_int_equal(parse(&arena, STATE_PARKED, text, &all, NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		assert_int_equal(parking_same(all.items[0], all.items[i]), same[i]);
	/* With nothing else to go by, the address decides. */
	assert_true(parking_same(all.items[5], all.items[0]));
	assert_false(parking_same(all.items[5], all.items[1]));
}

static void per_cpu_lists_count_as_free(void **state)
{
	char text[] = "Node 0, zone DMA32\n  per-node stats\n      nr_anon_pages 20000\n"
		      "      nr_file_pages 300000\n  pages free     1000\n        min      77\n"
		      "      nr_free_pages 1000\n  pagesets\n    cpu: 0\n              count: 30\n"
		      "              high:  378\n    cpu: 1\n              count: 4\n"
		      "Node 0, zone Normal\n  pages free     500\n";
	uint64_t pages;

	assert_int_equal(zoneinfo_spare_pages(text, &pages), 0);
	assert_int_equal(pages, 321534);
	assert_int_equal(zoneinfo_spare_pages((char[]){ "count: 3\n" }, &pages), -EINVAL);
}

static void version_1_still_opens_and_loses_nothing(void **state)
{
	static const char *const samples[STATE_FILES] = { "journal-1", "parked-1", "attempts-1" };

	for (enum state_file which = 0; which < STATE_FILES; which++) {
		AUTO_FREE char *path = xasprintf("%s/%s", RECLAIM_SAMPLES, samples[which]);
		CLEANUP(arena_release) struct arena arena = { 0 };
		AUTO_BUFFER struct buffer sample = { 0 };
		AUTO_BUFFER struct buffer written = { 0 };
		struct parkings parkings;

		assert_int_equal(file_read(path, STORED_LIMIT, &sample, NULL), 0);
		assert_int_equal(parse(&arena, which, sample.data, &parkings, NULL), 0);
		parkings_format(which, &parkings, &written);
		assert_string_equal(written.data, sample.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_name_survives_the_journal),
		cmocka_unit_test(version_1_still_opens_and_loses_nothing),
		cmocka_unit_test(bad_lines_are_named),
		cmocka_unit_test(hardware_is_known_by_identity_not_address),
		cmocka_unit_test(per_cpu_lists_count_as_free),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
