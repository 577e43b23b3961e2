// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Properties of the verdicts, on seeded variations of the built-in examples. */
#include "../unit.h"

#include "assess/assess.h"
#include "base/text.h"
#include "collect/collect.h"

static const char *const examples[] = { "spark", "edge-box" };

/* A job on one of the Spark's two idle functions, added after this line. */
#define LAST_OF_DEVICE "| summary device=rocep1s0f0 "
#define JOB "| summary device=rocep1s0f0 ctx=1\n| object device=rocep1s0f0 kind=ctx count=1 pid=7\n"

static char *snapshot_of(const char *example)
{
	AUTO_HOST struct host *host = NULL;
	struct buffer text = { 0 };
	struct error error;

	assert_int_equal(host_open_example(example, &host, &error), 0);
	host_record(host);
	machine_free(collect(host));
	host_write_snapshot(host, false, &text);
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
			keep = !odds || !text.size || streq(line, "end") ||
			       random_below(seed, odds);
		if (keep)
			buffer_printf(&text, "%s\n", line);
		if (keep && starts_with(line, LAST_OF_DEVICE))
			buffer_puts(&text, JOB);
	}
	return assessed(&text);
}

static void check_never_more_idle(const struct machine *whole, const struct machine *partial)
{
	array_for_each_pointer(function, &partial->functions) {
		const struct function *truth = machine_find(whole, function->name);

		assert_non_null(truth);
		if (function->use.function == VERDICT_IDLE)
			assert_int_equal(truth->use.function, VERDICT_IDLE);
		if (function->use.rdma == VERDICT_IDLE && function->pci)
			assert_int_equal(truth->use.rdma, VERDICT_IDLE);
		if (function->memory.best.bytes.known)
			assert_int_equal(function->memory.best.bytes.value,
					 truth->memory.best.bytes.value);
	}
}

static void losing_answers_never_makes_a_function_idle(void **state)
{
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		AUTO_FREE char *snapshot = snapshot_of(examples[i]);
		AUTO_MACHINE struct machine *whole = with_answers_lost(snapshot, &seed, 0);

		assert_int_equal(whole->functions.items[0]->use.rdma,
				 i ? VERDICT_IDLE : VERDICT_BUSY);
		for (int round = 0; round < 500; round++) {
			AUTO_MACHINE struct machine *partial =
				with_answers_lost(snapshot, &seed, 2 + random_below(&seed, 10));

			check_never_more_idle(whole, partial);
		}
	}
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
		cmocka_unit_test(losing_answers_never_makes_a_function_idle),
		cmocka_unit_test(totals_are_the_sum_of_what_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
