// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/growth.h"

#include <math.h>

#include "../unit.h"

static const struct series *sample(struct growth *growth, double seconds, enum method method,
				   struct fact bytes)
{
	AUTO_MACHINE struct machine *machine = machine_new();
	struct function *function = machine_add_function(machine, "0000:01:00.0");

	*array_push(&machine->arena, &function->memory.readings) =
		(struct reading){ .method = method, .bytes = bytes };
	growth_sample(growth, machine, seconds);
	return growth->functions.items[0];
}

/* Whatever the pauses and gaps, and also once the history has wrapped. */
static void test_steady_growth_has_its_rate(void **state)
{
	CLEANUP(growth_release) struct growth growth = { 0 };
	uint64_t seed = 1, seconds = 0;
	int64_t change;

	assert_true(isnan(
		series_rate(&growth, sample(&growth, 0, METHOD_COUNTER, fact_known(GIB, NULL)))));
	for (int i = 0; i < 5 * GROWTH_HISTORY; i++) {
		struct fact bytes =
			fact_known(GIB - 4096 * (seconds += 1 + random_below(&seed, 9)), NULL);
		const struct series *series;

		bytes.known = random_below(&seed, 4);
		series = sample(&growth, (double)seconds, METHOD_COUNTER, bytes);
		assert_int_equal(series_change(series, &change), bytes.known);
		if (bytes.known) {
			assert_int_equal(change, -4096 * (int64_t)seconds);
			assert_true(series_rate(&growth, series) == -4096);
		} else {
			assert_true(isnan(series_rate(&growth, series)));
		}
	}
}

static void test_another_method_is_not_growth(void **state)
{
	CLEANUP(growth_release) struct growth growth = { 0 };
	const struct series *series;
	int64_t change;

	sample(&growth, 0, METHOD_COUNTER, fact_known(100 * MIB, NULL));
	series = sample(&growth, 1, METHOD_DRIVER_TABLES, fact_known(150 * MIB, NULL));
	assert_true(series_change(series, &change));
	assert_int_equal(change, 0);
	assert_true(isnan(series_rate(&growth, series)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_steady_growth_has_its_rate),
		cmocka_unit_test(test_another_method_is_not_growth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
