// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The judge of traced calls, on evidence that a guest cannot be made to give. */
#include "../unit.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/units.h"
#include "why/cause.h"
#include "why/traced/tally.h"

#define PICK(array) ((array)[random_below(&seed, ARRAY_SIZE(array))])
#define REG_MR ((struct verb_id){ DOOR_WRITE, .method = WRITE_REG_MR })

enum {
	PAGE = 4096,
	ALL_EVIDENCE = 2 * SEEN_FIRMWARE - 1,
};

struct fixture {
	struct failures failures;
	struct tally tally;
	struct verb_failure seen;
	struct failed_call call;
};

/* With a registration of 6 MiB that failed with ENOMEM, and no evidence. */
static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));
	struct error error;

	fixture->tally.failures = &fixture->failures;
	fixture->seen.call =
		(struct verb_call){ .pid = 4711, .error = ENOMEM, REG_MR, .bytes = 6 * MIB };
	fixture->seen.request.bytes = 6 * MIB;
	fixture->call = (struct failed_call){ &fixture->seen, .page_size = PAGE,
					      .arena = &fixture->failures.arena };
	*state = fixture;
	return host_open_example("spark", &fixture->call.host, &error);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	host_close(fixture->call.host);
	tally_release(&fixture->tally);
	arena_release(&fixture->failures.arena);
	free(fixture);
	return 0;
}

static struct failure verdict(const struct fixture *fixture)
{
	return rule_apply(rule_find(&fixture->call), &fixture->call);
}

static bool is_candidate(const struct failure *failure, enum cause wanted)
{
	array_for_each(cause, &failure->candidates)
		if (*cause == wanted)
			return true;
	return false;
}

static void assert_says(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("'%s' is not in '%s'", part, text ?: "");
}

static void meet_memlock(struct verb_evidence *evidence, uint64_t pinned_mib)
{
	evidence->seen = SEEN_BUFFER | SEEN_MEMLOCK;
	evidence->buffer.bytes = 6 * MIB;
	evidence->memlock.soft = evidence->memlock.hard = 8 * MIB;
	evidence->memlock.pinned_pages = (pinned_mib + 6) * MIB / PAGE;
}

static void memlock_is_a_candidate_unless_its_hook_would_have_seen_it(void **state)
{
	struct fixture *fixture = *state;
	struct failure failure = verdict(fixture);

	assert_int_equal(failure.cause, CAUSE_UNKNOWN);
	assert_int_equal(failure.candidates.items[0], CAUSE_MEMLOCK);

	fixture->seen.evidence.seen = SEEN_BUFFER;
	failure = verdict(fixture);
	assert_false(is_candidate(&failure, CAUSE_MEMLOCK));
	assert_int_equal(failure.candidates.items[0], CAUSE_KERNEL_MEMORY);

	fixture->call.blind = SIGHT_MEMLOCK;
	failure = verdict(fixture);
	assert_int_equal(failure.cause, CAUSE_UNKNOWN);
	assert_int_equal(failure.candidates.items[0], CAUSE_MEMLOCK);
}

static void a_lost_event_brings_back_what_was_ruled_out(void **state)
{
	struct fixture *fixture = *state;

	fixture->seen.evidence.seen = SEEN_BUFFER;
	tally_add(&fixture->tally, &fixture->call);
	tally_finish(&fixture->tally, 0);
	assert_false(is_candidate(fixture->failures.list.items, CAUSE_MEMLOCK));
	tally_finish(&fixture->tally, 1);
	assert_true(is_candidate(fixture->failures.list.items, CAUSE_MEMLOCK));
	assert_int_equal(fixture->failures.lost_events, 1);
}

static void memlock_is_named_though_other_threads_move_the_count(void **state)
{
	struct fixture *fixture = *state;

	meet_memlock(&fixture->seen.evidence, 3);
	assert_says(verdict(fixture).text,
		    "reg_mr of 6.0 MiB: memlock is 8.0 MiB, 3.0 MiB pinned.");
	meet_memlock(&fixture->seen.evidence, 64);
	assert_says(verdict(fixture).text, "pinned or being asked for by other threads");
	meet_memlock(&fixture->seen.evidence, 0);
	assert_int_equal(verdict(fixture).cause, CAUSE_MEMLOCK);
	assert_says(verdict(fixture).text, "another thread had the rest");
	/* A driver that pins by itself may ask for the capability within the limit. */
	fixture->seen.evidence.seen = SEEN_MEMLOCK;
	assert_int_equal(verdict(fixture).cause, CAUSE_UNKNOWN);
}

/* A peer-memory module takes a GPU's buffer after the pin has failed. */
static void a_pin_that_the_call_survived_is_not_blamed(void **state)
{
	struct fixture *fixture = *state;
	struct failure failure;

	fixture->seen.evidence.seen = SEEN_BUFFER | SEEN_PIN;
	fixture->seen.evidence.pin.error = EFAULT;
	failure = verdict(fixture);
	assert_int_equal(failure.cause, CAUSE_UNKNOWN);
	assert_true(is_candidate(&failure, CAUSE_FIRMWARE));
	fixture->seen.evidence.seen |= SEEN_FIRMWARE;
	fixture->seen.evidence.firmware.status = 8;
	assert_int_equal(verdict(fixture).cause, CAUSE_FIRMWARE);
}

/* As when pages cannot be moved out of CMA. */
static void a_pin_without_memory_leaves_the_causes_of_memory(void **state)
{
	struct fixture *fixture = *state;
	struct failure failure;

	fixture->seen.evidence.seen = SEEN_BUFFER | SEEN_PIN;
	fixture->seen.evidence.pin.error = ENOMEM;
	failure = verdict(fixture);
	assert_int_equal(failure.cause, CAUSE_UNKNOWN);
	assert_int_equal(failure.candidates.count, 2);
	assert_int_equal(failure.candidates.items[0], CAUSE_KERNEL_MEMORY);
	assert_int_equal(failure.candidates.items[1], CAUSE_MEMORY_CGROUP);
}

static void a_mapping_that_was_not_seen_is_not_described(void **state)
{
	struct fixture *fixture = *state;

	fixture->seen.evidence.seen = SEEN_PIN;
	fixture->seen.call.error = fixture->seen.evidence.pin.error = EFAULT;
	fixture->seen.evidence.pin.lookup_error = EBUSY;
	assert_int_equal(verdict(fixture).cause, CAUSE_BAD_ADDRESS);
	assert_says(verdict(fixture).text, "what lies there is unknown");
	assert_null(strstr(verdict(fixture).text, "The mapping"));
}

static void a_cgroup_is_quoted_in_advice_and_never_guessed(void **state)
{
	static const char names[] = "a b;c\0jobs";
	struct fixture *fixture = *state;
	struct verb_cgroup *cgroup = &fixture->seen.refusing_cgroup;

	fixture->call.user.device = "mlx5_0";
	fixture->seen.call.error = EAGAIN;
	fixture->seen.evidence.seen = SEEN_CHARGE;
	assert_says(verdict(fixture).text, "its cgroup, or one above that, allows no more");
	assert_null(strchr(verdict(fixture).fix, '`'));

	*cgroup = (struct verb_cgroup){ sizeof(names), true };
	memcpy(cgroup->names, names, sizeof(names));
	assert_says(verdict(fixture).fix,
		    "`echo 'mlx5_0 hca_handle=max' >'/sys/fs/cgroup/jobs/a b;c/rdma.max'`");
	fixture->seen.evidence.cgroup.is_v1 = true;
	assert_says(verdict(fixture).fix, "/sys/fs/cgroup/rdma/jobs/");
}

static void a_size_is_too_large_only_by_a_known_maximum(void **state)
{
	const struct ib_uverbs_query_device_resp limits = { .max_cqe = 100 };
	struct fixture *fixture = *state;

	fixture->seen.call =
		(struct verb_call){ .error = EINVAL, { DOOR_WRITE, .method = WRITE_CREATE_CQ } };
	fixture->seen.request = (struct verb_request){ .cqe = 101 };
	assert_int_equal(verdict(fixture).cause, CAUSE_UNKNOWN);
	assert_int_equal(verdict(fixture).candidates.items[0], CAUSE_DEVICE_LIMIT);
	fixture->call.user.limits = &limits;
	assert_int_equal(verdict(fixture).cause, CAUSE_DEVICE_LIMIT);
	fixture->seen.request.cqe = 100;
	assert_int_equal(verdict(fixture).cause, CAUSE_UNKNOWN);
}

static enum cause without_a_gid_on(struct fixture *fixture, const char *layer, const char *type)
{
	AUTO_BUFFER struct buffer snapshot = { 0 };
	struct error error;

	buffer_printf(&snapshot,
		      "rdmacost-snapshot 1\n"
		      "file /sys/class/infiniband/card/ports/1/link_layer %s\n"
		      "file /sys/class/infiniband/card/node_type %s\nend\n",
		      layer, type);
	host_close(fixture->call.host);
	assert_int_equal(host_open_snapshot("card", &snapshot, &fixture->call.host, &error), 0);
	fixture->call.user.device = "card";
	fixture->seen.call =
		(struct verb_call){ .error = EINVAL, { DOOR_WRITE, .method = WRITE_MODIFY_QP } };
	fixture->seen.request = (struct verb_request){ .has_path = true, .port = 1 };
	return verdict(fixture).cause;
}

static void only_roce_needs_a_gid(void **state)
{
	assert_int_equal(without_a_gid_on(*state, "Ethernet", "1: CA"), CAUSE_GID);
	assert_int_equal(without_a_gid_on(*state, "Ethernet", "4: RNIC"), CAUSE_UNKNOWN);
	assert_int_equal(without_a_gid_on(*state, "InfiniBand", "1: CA"), CAUSE_UNKNOWN);
}

static void a_failed_mmap_counts_only_at_the_limit(void **state)
{
	struct fixture *fixture = *state;

	fixture->seen.call.verb = (struct verb_id){ DOOR_MMAP };
	fixture->call.first_max_map_count = 500;
	fixture->seen.mappings = 499;
	assert_null(rule_find(&fixture->call));
	fixture->seen.mappings = 501;
	assert_int_equal(verdict(fixture).cause, CAUSE_MAP_COUNT);
}

static void refusals_are_listed_by_syndrome_up_to_a_bound(void **state)
{
	struct fixture *fixture = *state;

	fixture->seen.evidence.seen = SEEN_FIRMWARE;
	for (int round = 0; round < 2; round++) {
		for (uint32_t i = 0; i < TALLY_MOST_FAILURES + 5; i++) {
			fixture->seen.evidence.firmware.syndrome = i;
			tally_add(&fixture->tally, &fixture->call);
		}
	}
	tally_finish(&fixture->tally, 0);
	assert_int_equal(fixture->failures.list.count, TALLY_MOST_FAILURES);
	array_for_each(failure, &fixture->failures.list)
		assert_int_equal(failure->count, 2);
	assert_says(fixture->failures.list.items[0x1ab].text, "syndrome 0x1ab.");
	assert_says(fixture->failures.notes.items[0], "10 more calls failed");
}

/* What an earlier call of the thread left in the parts that have no bit in `seen`. */
static void scramble(uint64_t seed, struct verb_evidence *evidence, uint32_t error)
{
	const uint32_t errors[] = { error, error, EFAULT, ENOMEM, ENODATA, ETIMEDOUT };
	static const uint32_t lookups[] = { 0, 0, ENOENT, EBUSY };
	static const uint32_t modes[] = { 0, S_IFREG, S_IFCHR };
	static const char files[][VERBS_NAME_SIZE] = { "", "nvidia0", "data" };

	for (size_t i = 0; i < sizeof(*evidence); i++)
		((uint8_t *)evidence)[i] = random_below(&seed, 3) ? (uint8_t)random_next(&seed) : 0;
	evidence->pin.writes = random_below(&seed, 2);
	evidence->cgroup.has_limit = random_below(&seed, 2);
	evidence->cgroup.of_objects = random_below(&seed, 2);
	evidence->cgroup.is_v1 = random_below(&seed, 2);
	evidence->pin.error = PICK(errors);
	evidence->gid.error = PICK(errors);
	evidence->route.error = PICK(errors);
	evidence->firmware.error = random_below(&seed, 2) ? 0 : PICK(errors);
	evidence->pin.lookup_error = PICK(lookups);
	evidence->pin.mapping.file_mode = PICK(modes);
	memcpy(evidence->pin.mapping.file, PICK(files), VERBS_NAME_SIZE);
}

static void no_cause_is_named_without_its_evidence_and_its_errno(void **state)
{
	static const struct {
		unsigned int evidence;
		int errors[2]; /* any, if there are none */
	} needs[CAUSE_COUNT] = {
		[CAUSE_MEMLOCK] = { SEEN_MEMLOCK, { ENOMEM, EPERM } },
		[CAUSE_MEMORY_CGROUP] = { SEEN_MEMORY_CGROUP, { ENOMEM, EINTR } },
		[CAUSE_KERNEL_MEMORY] = { SEEN_NO_MEMORY, { ENOMEM, EINTR } },
		[CAUSE_RDMA_CGROUP] = { SEEN_CHARGE, { EAGAIN } },
		[CAUSE_BAD_ADDRESS] = { SEEN_PIN, { EFAULT, EOPNOTSUPP } },
		[CAUSE_GPU_MEMORY] = { SEEN_PIN, { EFAULT, EOPNOTSUPP } },
		[CAUSE_GID] = { SEEN_GID | SEEN_ROUTE },
		[CAUSE_ROUTE] = { SEEN_ROUTE },
		[CAUSE_DEVICE_LIMIT] = { SEEN_FULL_POOL },
		[CAUSE_FIRMWARE] = { SEEN_FIRMWARE },
	};
	static const uint32_t errors[] = { ENOMEM,  EPERM,     EAGAIN, EFAULT,	   EINVAL,
					   ENODATA, ETIMEDOUT, EINTR,  EOPNOTSUPP, 4000 };
	struct fixture *fixture = *state;
	struct verb_failure *seen = &fixture->seen;
	unsigned int named = 0;
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		const int *wanted;
		struct failure failure;

		seen->call.verb = (struct verb_id){ DOOR_WRITE, .method = random_below(&seed, 64) };
		seen->call.error = PICK(errors);
		fixture->call.blind = (unsigned int)random_next(&seed);
		scramble(random_next(&seed), &seen->evidence, seen->call.error);
		seen->evidence.seen = ALL_EVIDENCE;
		for (int thinning = 0; thinning < 3; thinning++)
			seen->evidence.seen &= random_next(&seed);
		failure = verdict(fixture);
		named |= CAUSE_BIT(failure.cause);
		assert_true(starts_with(failure.text, failure.verb));
		if (!failure.cause)
			continue;
		wanted = needs[failure.cause].errors;
		assert_true(seen->evidence.seen & needs[failure.cause].evidence);
		assert_true(!wanted[0] || failure.error == wanted[0] || failure.error == wanted[1]);
		assert_int_equal(failure.candidates.count, 0);
		assert_non_null(failure.fix);
	}
	assert_int_equal(named, CAUSE_BIT(CAUSE_COUNT) - 1 - CAUSE_BIT(CAUSE_MAP_COUNT));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(memlock_is_a_candidate_unless_its_hook_would_have_seen_it),
		TEST(a_lost_event_brings_back_what_was_ruled_out),
		TEST(memlock_is_named_though_other_threads_move_the_count),
		TEST(a_pin_that_the_call_survived_is_not_blamed),
		TEST(a_pin_without_memory_leaves_the_causes_of_memory),
		TEST(a_mapping_that_was_not_seen_is_not_described),
		TEST(a_cgroup_is_quoted_in_advice_and_never_guessed),
		TEST(a_size_is_too_large_only_by_a_known_maximum),
		TEST(only_roce_needs_a_gid),
		TEST(a_failed_mmap_counts_only_at_the_limit),
		TEST(refusals_are_listed_by_syndrome_up_to_a_bound),
		TEST(no_cause_is_named_without_its_evidence_and_its_errno),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
