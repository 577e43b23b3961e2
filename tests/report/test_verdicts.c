// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Properties of the totals, on seeded variations of an example. tests/reclaim sweeps the verdicts.
 */
#include "../unit.h"

#include "base/text.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"

static char *snapshot_of(const char *example)
{
	AUTO_HOST struct host *host = NULL;
	struct buffer text = { 0 };
	struct error error;

	assert_int_equal(host_open_example(example, &host, &error), 0);
	host_record(host);
	machine_free(collect(host));
	host_write_snapshot(host, NULL, &text);
	return buffer_take(&text);
}

static struct machine *assessed(struct buffer *text)
{
	AUTO_HOST struct host *host = NULL;
	struct machine *machine;
	struct error error;

	assert_int_equal(host_open_snapshot("test", text, &host, &error), 0);
	machine = collect(host);
	assess(machine);
	return machine;
}

/* Each answer is kept whole, or lost whole with a chance of one in `odds`. */
static struct machine *with_answers_lost(const char *snapshot, uint64_t *seed, uint64_t odds)
{
	AUTO_FREE char *copy = xstrdup(snapshot);
	AUTO_BUFFER struct buffer text = { 0 };
	bool keep = true;

	for_each_line(line, copy) {
		if (*line != '|')
			keep = !text.size || streq(line, "end") || random_below(seed, odds);
		if (keep)
			buffer_printf(&text, "%s\n", line);
	}
	return assessed(&text);
}

static void totals_are_the_sum_of_what_is_known(void **state)
{
	AUTO_FREE char *snapshot = snapshot_of("spark");
	uint64_t seed = 2;

	for (int round = 0; round < 200; round++) {
		AUTO_MACHINE struct machine *machine = with_answers_lost(snapshot, &seed, 5);
		uint64_t bytes = 0, unknown = 0;

		array_for_each_pointer(function, &machine->functions) {
			bytes += function->memory.best.bytes.value;
			unknown += !function->memory.best.bytes.known;
			assert_true(function->use.function >= function->use.rdma);
		}
		assert_int_equal(machine->totals.known_bytes, bytes);
		assert_int_equal(machine->totals.unknown_functions, unknown);
		assert_true(machine->totals.idle.known_bytes <= bytes);
		for (size_t i = 1; i < machine->findings.count; i++)
			assert_true(machine->findings.items[i - 1].severity >=
				    machine->findings.items[i].severity);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_are_the_sum_of_what_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
