// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The cache itself, with the time and the provider's every move in the test's hands. */
#include "../unit.h"

#include <stdlib.h>

#include "libah/cache.h"
#include "scarce.h"
#include "stub.h"

enum {
	MAX_AGE = 100,
};

static struct ah_cache *cache;
static struct ibv_pd *pds[2];
/* Runs once inside the next create. It would deadlock if that held a lock. */
static void (*meanwhile)(void);
static struct ibv_ah *rival;

static int create(void *context, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
		  struct ibv_ah **ah)
{
	void (*interruption)(void) = meanwhile;

	meanwhile = NULL;
	if (interruption)
		interruption();
	*ah = ibv_create_ah(pd, (struct ibv_ah_attr *)attr);
	return *ah ? 0 : -errno;
}

static int destroy(void *context, struct ibv_ah *ah)
{
	return -ibv_destroy_ah(ah);
}

static const struct ah_provider provider = { create, destroy };

static int set_up(void **state)
{
	*stub() = (struct stub){ .max_ah = INT32_MAX };
	pds[0] = pds[0] ?: stub_open(0);
	pds[1] = pds[1] ?: stub_open(1);
	cache = ah_cache_new(&provider, MAX_AGE);
	return !cache;
}

static int tear_down(void **state)
{
	assert_int_equal(ah_cache_totals(cache).handles, 0);
	assert_int_equal(stub()->live, 0);
	ah_cache_free(cache);
	return 0;
}

static struct ibv_ah *get_at(struct ibv_pd *pd, const struct ibv_ah_attr *attr, int64_t now)
{
	struct ibv_ah *ah;

	assert_int_equal(ah_cache_get(cache, pd, attr, now, NULL, &ah), 0);
	return ah;
}

static struct ibv_ah *get_peer(uint64_t number)
{
	struct ibv_ah_attr attr = stub_peer(number);

	return get_at(pds[0], &attr, 0);
}

static void put(struct ibv_ah *ah)
{
	assert_int_equal(ah_cache_put(cache, ah, NULL), 0);
}

static bool shared_with_bit_flipped(bool global, size_t bit)
{
	struct ibv_ah_attr attr = stub_peer(1), other;
	struct ibv_ah *first, *second;

	attr.is_global = global;
	memcpy(&other, &attr, sizeof(other));
	((unsigned char *)&other)[bit / 8] ^= 1 << bit % 8;
	first = get_at(pds[0], &attr, 0);
	second = get_at(pds[0], &other, 0);
	put(first);
	put(second);
	return first == second;
}

/* Bytes 23 and 31 are padding, and the 23 before are the GRH. */
static void every_bit_of_every_field_counts_and_padding_does_not(void **state)
{
	assert_int_equal(sizeof(struct ibv_ah_attr), 32);
	for (size_t bit = 0; bit < 256; bit++) {
		size_t byte = bit / 8;

		assert_int_equal(shared_with_bit_flipped(true, bit), byte == 23 || byte == 31);
		assert_int_equal(shared_with_bit_flipped(false, bit), byte <= 23 || byte == 31);
	}
}

static void no_two_fields_overlap_in_the_key(void **state)
{
	struct ibv_ah *held[256];

	for (size_t bit = 0; bit < 256; bit++) {
		struct ibv_ah_attr attr = stub_peer(0);

		((unsigned char *)&attr)[bit / 8] ^= 1 << bit % 8;
		held[bit] = get_at(pds[0], &attr, 0);
	}
	/* The 16 bits of padding make one handle between them. */
	assert_int_equal(stub()->live, 241);
	for (size_t bit = 0; bit < 256; bit++)
		put(held[bit]);
}

static void an_old_handle_is_kept_by_its_holders_only(void **state)
{
	struct ibv_ah_attr attr = stub_peer(1);
	struct ibv_ah *old = get_at(pds[0], &attr, 0), *young;

	assert_ptr_equal(get_at(pds[0], &attr, MAX_AGE - 1), old);
	young = get_at(pds[0], &attr, MAX_AGE);
	assert_ptr_not_equal(young, old);
	put(old);
	assert_int_equal(stub()->live, 2);
	put(old);
	assert_int_equal(stub()->live, 1);
	assert_ptr_equal(get_at(pds[0], &attr, MAX_AGE), young);
	put(young);
	put(young);
}

static void get_rival(void)
{
	rival = get_peer(1);
}

static void the_loser_of_a_race_destroys_its_copy(void **state)
{
	struct ibv_ah *ah;

	meanwhile = get_rival;
	ah = get_peer(1);
	assert_ptr_equal(ah, rival);
	assert_int_equal(stub()->creates, 2);
	assert_int_equal(stub()->live, 1);
	put(ah);
	put(ah);
}

static void a_loser_that_cannot_destroy_its_copy_keeps_it(void **state)
{
	struct ibv_ah *ah;

	meanwhile = get_rival;
	stub()->destroy_error = EIO;
	ah = get_peer(1);
	stub()->destroy_error = 0;
	assert_ptr_not_equal(ah, rival);
	put(ah);
	put(rival);
}

static void a_loser_shares_the_last_handle_of_the_device(void **state)
{
	struct ibv_ah *ah;

	stub()->max_ah = 1;
	meanwhile = get_rival;
	ah = get_peer(1);
	assert_ptr_equal(ah, rival);
	put(ah);
	put(ah);
}

static void retire_peer(void)
{
	struct ibv_ah_attr attr = stub_peer(1);

	ah_cache_retire(cache, pds[0], &attr);
}

static void retire_pd(void)
{
	ah_cache_retire_all(cache, pds[0]);
}

static void a_handle_made_during_a_retirement_is_not_shared(void **state)
{
	for (int all = 0; all < 2; all++) {
		struct ibv_ah *first, *second;

		meanwhile = all ? retire_pd : retire_peer;
		first = get_peer(1);
		second = get_peer(1);
		assert_ptr_not_equal(first, second);
		put(first);
		put(second);
	}
}

static void tables_that_cannot_grow_still_work(void **state)
{
	struct ibv_ah *held[2000];

	for (size_t i = 0; i < 2000; i++) {
		struct ibv_ah_attr attr = stub_peer(i);

		make_memory_scarce(0, 2);
		if (!ah_cache_get(cache, pds[0], &attr, 0, NULL, &held[i]))
			continue;
		assert_int_equal(stub()->live, i);
		make_memory_scarce(1, 2);
		held[i] = get_peer(i);
	}
	make_memory_plentiful();
	assert_true(ah_cache_probes(cache).by_key > 10);
	for (size_t i = 0; i < 2000; i++) {
		assert_ptr_equal(get_peer(i), held[i]);
		put(held[i]);
		put(held[i]);
	}
}

static void probes_stay_flat(void **state)
{
	static struct ibv_ah *held[100000];
	size_t count = 0;

	for (size_t size = 1000; size <= 100000; size *= 10) {
		for (; count < size; count++)
			held[count] = get_peer(count << 32);
		assert_in_range(ah_cache_probes(cache).by_key * 100, 100, 160);
		assert_in_range(ah_cache_probes(cache).by_pointer * 100, 100, 160);
	}
	while (count)
		put(held[--count]);
}

static void no_two_secrets_hash_alike(void **state)
{
	struct ah_secret one, other;
	int same = 0;

	ah_secret_init(&one);
	ah_secret_init(&other);
	for (uint64_t i = 0; i < 100; i++) {
		struct ah_key key = { .gid = { 0, i } };

		same += ah_key_hash(&key, &one) == ah_key_hash(&key, &other);
	}
	assert_in_range(same, 0, 1);
}

/* The reference: a list of the live handles, searched from end to end. */
static struct known {
	struct ibv_ah *ah;
	struct ibv_pd *pd;
	uint64_t peer;
	int64_t born;
	uint64_t references;
	bool retired;
} known[4096];
static size_t known_count;

static struct known *fit_to_share(const struct ibv_pd *pd, uint64_t peer, int64_t now)
{
	for (struct known *at = known; at < known + known_count; at++)
		if (at->pd == pd && at->peer == peer && !at->retired && now - at->born < MAX_AGE)
			return at;
	return NULL;
}

static void check_get(uint64_t *seed, struct ibv_pd *pd, uint64_t peer, int64_t now)
{
	struct known *expected = fit_to_share(pd, peer, now);
	bool no_memory = !random_below(seed, 5), no_handle = !random_below(seed, 20);
	struct ibv_ah_attr attr = stub_peer(peer);
	long creates = stub()->creates;
	struct ibv_ah *ah;
	int error;

	stub()->create_error = no_handle ? ETIMEDOUT : 0;
	make_memory_scarce(0, no_memory ? 3 : 0);
	error = ah_cache_get(cache, pd, &attr, now, NULL, &ah);
	/* A get may do without the memory, but may not blame it unless it was refused. */
	no_memory = make_memory_plentiful() && error == -ENOMEM;
	assert_int_equal(stub()->creates - creates, !expected && !no_memory);
	assert_int_equal(error, expected ? 0 : no_memory ? -ENOMEM : no_handle ? -ETIMEDOUT : 0);
	if (expected) {
		assert_ptr_equal(ah, expected->ah);
		expected->references++;
	} else if (!error) {
		assert_ptr_equal(ah->pd, pd);
		assert_int_equal(((struct stub_ah *)ah)->attr.grh.dgid.global.interface_id, peer);
		assert_true(known_count < sizeof(known) / sizeof(known[0]));
		known[known_count++] = (struct known){ ah, pd, peer, now, 1 };
	}
}

static void check_put(struct known *held, bool stuck)
{
	bool last = held->references == 1;

	stub()->destroy_error = stuck ? EBUSY : 0;
	assert_int_equal(ah_cache_put(cache, held->ah, NULL), last && stuck ? -EBUSY : 0);
	if (!last)
		held->references--;
	else if (stuck)
		held->retired = true;
	else
		*held = known[--known_count];
}

static void check_retire(uint64_t *seed, struct ibv_pd *pd, uint64_t peer)
{
	struct ibv_ah_attr attr = stub_peer(peer);
	uint64_t how = random_below(seed, 20);

	if (how > 1)
		ah_cache_retire(cache, pd, &attr);
	else
		ah_cache_retire_all(cache, how ? (void *)pd : pd->context);
	for (struct known *at = known; at < known + known_count; at++)
		at->retired |= at->pd == pd && (how <= 1 || at->peer == peer);
}

static void follow_the_model(uint64_t seed, uint64_t peers)
{
	uint64_t references = 0;
	int64_t now = 0;

	for (int step = 0; step < 6000; step++) {
		uint64_t action = random_below(&seed, 100), peer = random_below(&seed, peers);
		struct ibv_pd *pd = pds[random_below(&seed, 2)];

		if (action < (step / 1500 % 2 ? 30 : 65))
			check_get(&seed, pd, peer, now);
		else if (action < 92 && known_count)
			check_put(&known[random_below(&seed, known_count)], action % 10 == 0);
		else if (action < 96)
			now += random_below(&seed, 10);
		else
			check_retire(&seed, pd, peer);
		assert_int_equal(stub()->live, known_count);
	}
	for (size_t i = 0; i < known_count; i++)
		references += known[i].references;
	assert_int_equal(ah_cache_totals(cache).references, references);
	while (known_count)
		check_put(&known[0], false);
}

static void it_agrees_with_a_naive_model(void **state)
{
	for (uint64_t seed = 0; seed < 30; seed++)
		follow_the_model(seed, 1 << seed % 10);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_bit_of_every_field_counts_and_padding_does_not),
		TEST(no_two_fields_overlap_in_the_key),
		TEST(an_old_handle_is_kept_by_its_holders_only),
		TEST(the_loser_of_a_race_destroys_its_copy),
		TEST(a_loser_that_cannot_destroy_its_copy_keeps_it),
		TEST(a_loser_shares_the_last_handle_of_the_device),
		TEST(a_handle_made_during_a_retirement_is_not_shared),
		TEST(tables_that_cannot_grow_still_work),
		TEST(probes_stay_flat),
		TEST(no_two_secrets_hash_alike),
		TEST(it_agrees_with_a_naive_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
