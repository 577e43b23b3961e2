// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../unit.h"

#include "base/cleanup.h"
#include "why/cause.h"
#include "why/message.h"

#define PICK(array) ((array)[random_below(&seed, ARRAY_SIZE(array))])

static char *spell_errno(uint64_t way, int error)
{
	switch (way) {
	case 0:
		return xasprintf(": %s", strerror(error));
	case 1:
		return xasprintf(" (errno=%d)", error);
	case 2:
		return xasprintf(", ret -%d", error);
	default:
		return xasprintf(" with %s", errno_name(error));
	}
}

static void any_wording_gives_its_verb_and_errno(void **state)
{
	static const char *const prefixes[] = {
		"",
		"[  12.345678] ",
		"2024-11-12T13:14:22.000Z ERROR ",
		"node-12:4711:4712 [3] create_cq.cc:22 NCCL WARN ",
		"E0112 13:14:22.000001 12 rdma_connect.cpp:14] ",
		"(Worker pid=22) ERROR 11-12 13:14:22 ",
	};
	static const char *const frames[] = { "%s%s failed%s", "%sFailed to %s%s",
					      "%sCall to %s has failed%s", "%sunable to %s%s" };
	static const struct {
		const char *verb, *words;
	} calls[] = {
		{ "reg_mr", "ibv_reg_mr" },
		{ "reg_mr", "register the buffer" },
		{ "reg_mr", "RegMr" },
		{ "create_qp", "create an RC queue pair" },
		{ "create_qp", "ibv_create_qp_ex" },
		{ "modify_qp", "move QP to RTR" },
		{ "alloc_pd", "allocate PD" },
		{ "create_ah", "create address handle" },
		{ "create_srq", "create SRQ" },
	};
	uint64_t seed = 1;

	for (int i = 0; i < 5000; i++) {
		size_t call = random_below(&seed, ARRAY_SIZE(calls));
		int error = 2 + (int)random_below(&seed, ERRNO_END - 2);
		AUTO_FREE char *ending = NULL;
		AUTO_FREE char *line = NULL;
		struct message message;

		if (!errno_name(error))
			continue;
		ending = spell_errno(random_below(&seed, 4), error);
		line = xasprintf(PICK(frames), PICK(prefixes), calls[call].words, ending);
		if (!message_parse(line, &message) || strcmp(message.verb, calls[call].verb) != 0 ||
		    message.error != error)
			fail_msg("%s: got %s, %d", line, message.verb, message.error);
	}
}

static void perror_alone_is_a_failure(void **state)
{
	for (int error = 1; error < ERRNO_END; error++) {
		AUTO_FREE char *line = xasprintf("ibv_alloc_pd: %s", strerror(error));
		struct message message;

		if (errno_name(error) && (!message_parse(line, &message) || message.error != error))
			fail_msg("%s", line);
	}
}

static void candidates_are_distinct_and_not_ruled_out(void **state)
{
	static const char *const verbs[] = { "reg_mr",	  "create_cq",	       "create_qp",
					     "modify_qp", "rdma_resolve_addr", "alloc_pd",
					     NULL };
	CLEANUP(arena_release) struct arena arena = { 0 };
	uint64_t seed = 2, ranked = 0;

	for (int i = 0; i < 20000; i++) {
		struct failure failure = { .verb = PICK(verbs),
					   .error = (int)random_below(&seed, ERRNO_END) };
		unsigned int taken = (unsigned int)random_next(&seed) | CAUSE_BIT(CAUSE_UNKNOWN);
		enum cause first = 1 + (enum cause)random_below(&seed, CAUSE_COUNT - 1);

		taken &= ~CAUSE_BIT(first);
		cause_rank(&arena, &failure, taken);
		ranked += failure.candidates.count;
		cause_promote(&arena, &failure, first);
		assert_int_equal(failure.candidates.items[0], first);
		array_for_each(cause, &failure.candidates) {
			assert_false(taken & CAUSE_BIT(*cause));
			assert_non_null(cause_info(*cause)->check);
			taken |= CAUSE_BIT(*cause);
		}
	}
	assert_true(ranked > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_wording_gives_its_verb_and_errno),
		cmocka_unit_test(perror_alone_is_a_failure),
		cmocka_unit_test(candidates_are_distinct_and_not_ruled_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
