// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The public interface, as its manual describes it. */
#include "../unit.h"

#include <sys/wait.h>
#include <unistd.h>

#include "libah/key.h"
#include "libah/rdmacost-ah.h"
#include "scarce.h"
#include "stub.h"

static struct rdmacost_ah_cache *cache;
static struct ibv_pd *pd;

static void replace_cache(struct ibv_pd *for_pd, uint32_t max_age_ms, uint32_t flags)
{
	struct rdmacost_ah_options options = { sizeof(options), max_age_ms, flags };

	assert_int_equal(rdmacost_ah_cache_free(cache), 0);
	assert_int_equal(rdmacost_ah_cache_create(for_pd, &options, &cache), 0);
}

static int set_up(void **state)
{
	*stub() = (struct stub){ .max_ah = INT32_MAX };
	pd = pd ?: stub_open(0);
	cache = NULL;
	replace_cache(pd, UINT32_MAX, 0);
	return 0;
}

static int tear_down(void **state)
{
	return rdmacost_ah_cache_free(cache) || stub()->live;
}

static struct ibv_ah *get(uint64_t peer)
{
	struct ibv_ah_attr attr = stub_peer(peer);
	struct ibv_ah *ah;

	assert_int_equal(rdmacost_ah_get(cache, &attr, &ah), 0);
	return ah;
}

static void put(struct ibv_ah *ah)
{
	assert_int_equal(rdmacost_ah_put(cache, ah), 0);
}

static bool shares(struct ibv_ah *held, uint64_t peer)
{
	struct ibv_ah *ah = get(peer);

	put(ah);
	return ah == held;
}

static void statistics_follow_gets_and_puts(void **state)
{
	struct rdmacost_ah_stats stats = { sizeof(stats) };
	struct ibv_ah *held[] = { get(1), get(1), get(1), get(2) }, *none;
	struct ibv_ah_attr attr = stub_peer(3);

	stub()->create_error = ENOSPC;
	assert_int_equal(rdmacost_ah_get(cache, &attr, &none), -ENOSPC);
	assert_null(none);
	assert_int_equal(rdmacost_ah_cache_stats(cache, &stats), 0);
	assert_memory_equal(&stats, (&(struct rdmacost_ah_stats){ sizeof(stats), 2, 3, 1, 2, 4 }),
			    sizeof(stats));
	for (size_t i = 0; i < 4; i++) {
		assert_int_equal(rdmacost_ah_cache_free(cache), -EBUSY);
		put(held[i]);
	}
}

static void errors_are_returned_and_errno_is_kept(void **state)
{
	struct ibv_ah_attr attr = stub_peer(2);
	struct ibv_ah *ah = get(1), *none, stranger;

	errno = EDOM;
	stub()->create_error = -1;
	assert_int_equal(rdmacost_ah_get(cache, &attr, &none), -EIO);
	stub()->destroy_error = -EBUSY;
	assert_int_equal(rdmacost_ah_put(cache, ah), -EBUSY);
	assert_int_equal(rdmacost_ah_put(cache, &stranger), -ENOENT);
	assert_int_equal(errno, EDOM);
	stub()->destroy_error = 0;
	put(ah);
	assert_int_equal(rdmacost_ah_put(cache, ah), -ENOENT);
}

static void null_arguments_are_refused(void **state)
{
	struct rdmacost_ah_cache *other;
	struct ibv_ah_attr attr = stub_peer(1);
	struct ibv_ah *ah;

	assert_int_equal(rdmacost_ah_cache_create(NULL, NULL, &other), -EINVAL);
	assert_int_equal(rdmacost_ah_cache_create(pd, NULL, NULL), -EINVAL);
	assert_int_equal(rdmacost_ah_get(NULL, &attr, &ah), -EINVAL);
	assert_int_equal(rdmacost_ah_get(cache, NULL, &ah), -EINVAL);
	assert_int_equal(rdmacost_ah_get(cache, &attr, NULL), -EINVAL);
	assert_int_equal(rdmacost_ah_put(cache, NULL), -EINVAL);
	assert_int_equal(rdmacost_ah_invalidate(NULL, NULL), -EINVAL);
	assert_int_equal(rdmacost_ah_cache_stats(cache, NULL), -EINVAL);
}

static void structs_from_a_later_header_are_understood(void **state)
{
	struct {
		struct rdmacost_ah_options options;
		uint64_t more;
	} asked = { { sizeof(asked) }, 1 };
	struct {
		struct rdmacost_ah_stats stats;
		uint64_t more;
	} told = { { sizeof(told) }, 1 };
	struct rdmacost_ah_cache *other;

	assert_int_equal(rdmacost_ah_cache_create(pd, &asked.options, &other), -EOPNOTSUPP);
	asked.more = 0;
	assert_int_equal(rdmacost_ah_cache_create(pd, &asked.options, &other), 0);
	assert_int_equal(rdmacost_ah_cache_free(other), 0);
	asked.options.flags = 2;
	assert_int_equal(rdmacost_ah_cache_create(pd, &asked.options, &other), -EOPNOTSUPP);
	asked.options.size = 0;
	assert_int_equal(rdmacost_ah_cache_create(pd, &asked.options, &other), -EINVAL);

	assert_int_equal(rdmacost_ah_cache_stats(cache, &told.stats), 0);
	assert_int_equal(told.stats.size, sizeof(told.stats));
	assert_int_equal(told.more, 0);
	told.stats.size--;
	assert_int_equal(rdmacost_ah_cache_stats(cache, &told.stats), -EINVAL);
}

static void invalidation_takes_one_peer_or_all(void **state)
{
	struct ibv_ah_attr attr = stub_peer(1);
	struct ibv_ah *one = get(1), *two = get(2);

	assert_int_equal(rdmacost_ah_invalidate(cache, &attr), 0);
	assert_false(shares(one, 1));
	assert_true(shares(two, 2));
	assert_int_equal(rdmacost_ah_invalidate(cache, NULL), 0);
	assert_false(shares(two, 2));
	assert_int_equal(stub()->live, 2);
	put(one);
	put(two);
}

static void the_default_age_is_one_second(void **state)
{
	int64_t before = ah_now(), after, asked;
	struct ibv_ah *ah;

	assert_int_equal(rdmacost_ah_cache_free(cache), 0);
	assert_int_equal(rdmacost_ah_cache_create(pd, NULL, &cache), 0);
	ah = get(1);
	after = ah_now();
	for (asked = after; shares(ah, 1); asked = ah_now()) {
		assert_true(asked - after < ah_age_from_ms(1000));
		usleep(20000);
	}
	assert_true(ah_now() - before >= ah_age_from_ms(1000));
	put(ah);
}

static void mlx5_is_shared_only_on_request(void **state)
{
	for (uint32_t flags = 0; flags <= RDMACOST_AH_SHARE_MLX5; flags++) {
		struct ibv_ah *ah;

		replace_cache(stub_open(2), UINT32_MAX, flags);
		ah = get(1);
		assert_int_equal(shares(ah, 1), flags);
		put(ah);
	}
}

static void a_cache_without_memory_is_an_error(void **state)
{
	for (long allowed = 0; allowed < 2; allowed++) {
		struct rdmacost_ah_cache *other = cache;

		make_memory_scarce(allowed, 1);
		assert_int_equal(rdmacost_ah_cache_create(pd, NULL, &other), -ENOMEM);
		assert_int_equal(make_memory_plentiful(), 1);
		assert_null(other);
	}
}

static void a_child_leaves_the_handles_of_its_parent_alone(void **state)
{
	struct ibv_ah *ah = get(1);
	pid_t child = fork();
	int status;

	if (!child)
		_exit(shares(ah, 1) || rdmacost_ah_put(cache, ah) ||
		      rdmacost_ah_cache_free(cache) || stub()->live != 1);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_true(shares(ah, 1));
	put(ah);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(statistics_follow_gets_and_puts),
		TEST(errors_are_returned_and_errno_is_kept),
		TEST(null_arguments_are_refused),
		TEST(structs_from_a_later_header_are_understood),
		TEST(invalidation_takes_one_peer_or_all),
		TEST(the_default_age_is_one_second),
		TEST(mlx5_is_shared_only_on_request),
		TEST(a_cache_without_memory_is_an_error),
		TEST(a_child_leaves_the_handles_of_its_parent_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
