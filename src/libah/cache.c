// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every entry is in a table by pointer, for put. Until it is retired it is also in a table by key,
 * for get. Both tables are split into shards with a lock each. Whoever needs two locks takes the
 * pointer's first.
 *
 * The reference count is `gets - puts`. Each half is written under the lock that its caller holds
 * anyway, so that the common get and put need one lock and no other atomic write.
 */
#include "libah/cache.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "libah/chains.h"
#include "libah/lock.h"
#include "libah/pool.h"

enum {
	SHARD_BITS = 6,
	SHARDS = 1 << SHARD_BITS,
	CACHE_LINE = 64,
};

struct entry {
	struct ah_link by_key;
	struct ah_key key;
	struct ibv_ah *ah;
	int64_t born;
	_Atomic uint32_t gets;
	uint32_t puts;
	struct ah_link by_pointer;
	uint32_t hash;
	uint32_t forks; /* differs from the cache's if an ancestor process made the handle */
};

struct shard {
	_Alignas(CACHE_LINE) struct ah_lock lock;
	uint64_t hits;
	uint64_t retirements;
	struct ah_chains chains;
};

struct ah_cache {
	struct shard by_key[SHARDS], by_pointer[SHARDS];
	/* What a miss writes comes first, so that it shares no line with what a hit reads. */
	_Atomic uint64_t creates, failures;
	struct ah_pool entries;
	LIST_ENTRY(ah_cache) in_process;
	struct ah_secret secret;
	struct ah_provider provider;
	int64_t max_age;
	uint32_t forks;
};

static LIST_HEAD(, ah_cache) caches;
static pthread_mutex_t caches_lock = PTHREAD_MUTEX_INITIALIZER;

static struct shard *lock_shard(struct shard *shards, uint32_t hash)
{
	struct shard *shard = &shards[hash >> (32 - SHARD_BITS)];

	ah_lock(&shard->lock);
	return shard;
}

static uint32_t gets_of(const struct entry *entry)
{
	return atomic_load_explicit(&entry->gets, memory_order_relaxed);
}

static uint32_t hash_by_key(const struct ah_link *link)
{
	return ah_container(link, struct entry, by_key)->hash;
}

static uint32_t hash_by_pointer(const struct ah_link *link)
{
	return ah_pointer_hash(ah_container(link, struct entry, by_pointer)->ah);
}

static inline struct entry *find_key(struct shard *shard, const struct ah_key *key, uint32_t hash)
{
	for (struct ah_link *at = ah_chains_first(&shard->chains, hash); at; at = at->next) {
		struct entry *entry = ah_container(at, struct entry, by_key);

		if (ah_key_equal(&entry->key, key))
			return entry;
	}
	return NULL;
}

static struct entry *find_pointer(struct shard *shard, const struct ibv_ah *ah, uint32_t hash)
{
	for (struct ah_link *at = ah_chains_first(&shard->chains, hash); at; at = at->next) {
		struct entry *entry = ah_container(at, struct entry, by_pointer);

		if (entry->ah == ah)
			return entry;
	}
	return NULL;
}

/* With the key's shard locked: a new reference to the handle for `key`, if one is fit to share. */
static inline struct ibv_ah *share(struct ah_cache *cache, struct shard *shard,
				   const struct ah_key *key, uint32_t hash, int64_t now)
{
	struct entry *entry = find_key(shard, key, hash);

	if (!entry)
		return NULL;
	if (now - entry->born >= cache->max_age || gets_of(entry) == UINT32_MAX) {
		ah_chains_remove(&shard->chains, &entry->by_key);
		return NULL;
	}
	atomic_store_explicit(&entry->gets, gets_of(entry) + 1, memory_order_relaxed);
	return entry->ah;
}

static void add_retired(struct ah_cache *cache, struct entry *entry)
{
	struct shard *pointers = lock_shard(cache->by_pointer, ah_pointer_hash(entry->ah));

	ah_chains_add(&pointers->chains, &entry->by_pointer);
	ah_unlock(&pointers->lock);
}

/* Adds the entry, unless another thread was faster: then returns a reference to its handle. */
static struct ibv_ah *add_or_share(struct ah_cache *cache, struct entry *entry,
				   uint64_t retirements)
{
	struct shard *pointers = lock_shard(cache->by_pointer, ah_pointer_hash(entry->ah));
	struct shard *keys = lock_shard(cache->by_key, entry->hash);
	struct ibv_ah *winner = share(cache, keys, &entry->key, entry->hash, entry->born);

	if (!winner) {
		ah_chains_add(&pointers->chains, &entry->by_pointer);
		/* A handle that was being made during a retirement may hold the old address. */
		if (cache->max_age && keys->retirements == retirements)
			ah_chains_add(&keys->chains, &entry->by_key);
	}
	ah_unlock(&keys->lock);
	ah_unlock(&pointers->lock);
	return winner;
}

static struct ibv_ah *resolve_race(struct ah_cache *cache, struct entry *loser,
				   struct ibv_ah *winner, void *context)
{
	struct ibv_ah *own = loser->ah;

	if (!cache->provider.destroy(context, own)) {
		ah_pool_give(&cache->entries, loser);
		return winner;
	}
	/* The copy will not go away, so it needs a holder. */
	add_retired(cache, loser);
	ah_cache_put(cache, winner, context);
	return own;
}

/* A get that found nothing. */
struct miss {
	struct ibv_pd *pd;
	const struct ibv_ah_attr *attr;
	uint32_t hash;
	int64_t now;
	uint64_t retirements;
};

/* The thread that was faster may have taken the device's last handle. */
static int share_or_fail(struct ah_cache *cache, const struct miss *miss, int error,
			 struct ibv_ah **ah)
{
	struct ah_key key = ah_key_of(miss->pd, miss->attr);
	struct shard *keys = lock_shard(cache->by_key, miss->hash);

	*ah = share(cache, keys, &key, miss->hash, miss->now);
	ah_unlock(&keys->lock);
	if (*ah)
		return 0;
	cache->failures++;
	return error;
}

static __attribute__((noinline)) int create(struct ah_cache *cache, const struct miss *miss,
					    void *context, struct ibv_ah **ah)
{
	struct entry *entry = ah_pool_take(&cache->entries);
	struct ibv_ah *made, *winner;
	int error;

	if (!entry)
		return share_or_fail(cache, miss, -ENOMEM, ah);
	cache->creates++;
	error = cache->provider.create(context, miss->pd, miss->attr, &made);
	if (error) {
		ah_pool_give(&cache->entries, entry);
		return share_or_fail(cache, miss, error, ah);
	}
	*entry = (struct entry){
		.key = ah_key_of(miss->pd, miss->attr),
		.ah = made,
		.born = miss->now,
		.gets = 1,
		.hash = miss->hash,
		.forks = cache->forks,
	};
	winner = add_or_share(cache, entry, miss->retirements);
	*ah = winner ? resolve_race(cache, entry, winner, context) : made;
	return 0;
}

int ah_cache_get(struct ah_cache *cache, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
		 int64_t now, void *context, struct ibv_ah **ah)
{
	struct ah_key key = ah_key_of(pd, attr);
	uint32_t hash = ah_key_hash(&key, &cache->secret);
	struct shard *keys = lock_shard(cache->by_key, hash);
	struct ibv_ah *shared = share(cache, keys, &key, hash, now);
	uint64_t retirements = keys->retirements;

	keys->hits += shared != NULL;
	ah_unlock(&keys->lock);
	if (!shared)
		return create(cache, &(struct miss){ pd, attr, hash, now, retirements }, context,
			      ah);
	*ah = shared;
	return 0;
}

/* With the pointer's shard locked. If the reference is the last, the entry leaves both tables. */
static bool remove_if_last(struct ah_cache *cache, struct shard *pointers, struct entry *entry)
{
	struct shard *keys;
	bool last;

	/* `gets` only grows, so an old value errs towards taking the lock. */
	if (gets_of(entry) > entry->puts + 1)
		return false;
	keys = lock_shard(cache->by_key, entry->hash);
	last = gets_of(entry) == entry->puts + 1;
	if (last)
		ah_chains_remove(&keys->chains, &entry->by_key);
	ah_unlock(&keys->lock);
	if (last)
		ah_chains_remove(&pointers->chains, &entry->by_pointer);
	return last;
}

/* The entry has left the tables by now, since the provider may reuse the address at once. */
static int destroy(struct ah_cache *cache, struct entry *entry, void *context)
{
	int error = entry->forks == cache->forks ? cache->provider.destroy(context, entry->ah) : 0;

	if (error)
		add_retired(cache, entry);
	else
		ah_pool_give(&cache->entries, entry);
	return error;
}

int ah_cache_put(struct ah_cache *cache, struct ibv_ah *ah, void *context)
{
	uint32_t hash = ah_pointer_hash(ah);
	struct shard *pointers = lock_shard(cache->by_pointer, hash);
	struct entry *entry = find_pointer(pointers, ah, hash);
	bool last = entry && remove_if_last(cache, pointers, entry);

	if (entry && !last)
		entry->puts++;
	ah_unlock(&pointers->lock);
	if (!entry)
		return AH_NOT_CACHED;
	return last ? destroy(cache, entry, context) : 0;
}

void ah_cache_retire(struct ah_cache *cache, const struct ibv_pd *pd,
		     const struct ibv_ah_attr *attr)
{
	struct ah_key key = ah_key_of(pd, attr);
	uint32_t hash = ah_key_hash(&key, &cache->secret);
	struct shard *keys = lock_shard(cache->by_key, hash);
	struct entry *entry = find_key(keys, &key, hash);

	if (entry)
		ah_chains_remove(&keys->chains, &entry->by_key);
	keys->retirements++;
	ah_unlock(&keys->lock);
}

static bool belongs_to(struct ah_link *link, void *pd_or_context)
{
	const struct entry *entry = ah_container(link, struct entry, by_key);

	return entry->key.pd == (uintptr_t)pd_or_context || entry->ah->context == pd_or_context;
}

void ah_cache_retire_all(struct ah_cache *cache, const void *pd_or_context)
{
	for (struct shard *keys = cache->by_key; keys < cache->by_key + SHARDS; keys++) {
		ah_lock(&keys->lock);
		ah_chains_sift(&keys->chains, belongs_to, (void *)pd_or_context);
		keys->retirements++;
		ah_unlock(&keys->lock);
	}
}

struct count {
	uint32_t forks;
	struct ah_cache_totals totals;
};

static bool count_entry(struct ah_link *link, void *context)
{
	const struct entry *entry = ah_container(link, struct entry, by_pointer);
	struct count *count = context;

	if (entry->forks == count->forks) {
		count->totals.handles++;
		count->totals.references += gets_of(entry) - entry->puts;
	}
	return false;
}

static double mean_probes(struct shard *shards)
{
	uint64_t probes = 0, entries = 0;

	for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
		ah_lock(&shard->lock);
		probes += ah_chains_probes(&shard->chains);
		entries += shard->chains.count;
		ah_unlock(&shard->lock);
	}
	return entries ? (double)probes / entries : 0;
}

struct ah_cache_probes ah_cache_probes(struct ah_cache *cache)
{
	return (struct ah_cache_probes){ mean_probes(cache->by_key),
					 mean_probes(cache->by_pointer) };
}

struct ah_cache_totals ah_cache_totals(struct ah_cache *cache)
{
	struct count count = {
		.forks = cache->forks,
		.totals = { .creates = cache->creates, .failures = cache->failures },
	};

	for (size_t i = 0; i < SHARDS; i++) {
		struct shard *keys = &cache->by_key[i], *pointers = &cache->by_pointer[i];

		ah_lock(&keys->lock);
		count.totals.hits += keys->hits;
		ah_unlock(&keys->lock);
		ah_lock(&pointers->lock);
		ah_chains_sift(&pointers->chains, count_entry, &count);
		ah_unlock(&pointers->lock);
	}
	return count.totals;
}

static void for_each_lock(void (*act)(struct ah_lock *lock))
{
	for (struct ah_cache *cache = LIST_FIRST(&caches); cache;
	     cache = LIST_NEXT(cache, in_process)) {
		for (size_t i = 0; i < SHARDS; i++)
			act(&cache->by_pointer[i].lock);
		for (size_t i = 0; i < SHARDS; i++)
			act(&cache->by_key[i].lock);
		act(&cache->entries.lock);
	}
}

static void before_fork(void)
{
	pthread_mutex_lock(&caches_lock);
	for_each_lock(ah_lock);
}

static void after_fork(void)
{
	for_each_lock(ah_unlock);
	pthread_mutex_unlock(&caches_lock);
}

/*
 * The child neither hands out nor destroys what it inherits. It does go on counting references:
 * were it to forget the pointers, putting a shared handle twice would free it twice.
 */
static void after_fork_in_child(void)
{
	for (struct ah_cache *cache = LIST_FIRST(&caches); cache;
	     cache = LIST_NEXT(cache, in_process)) {
		cache->forks++;
		for (size_t i = 0; i < SHARDS; i++)
			ah_chains_clear(&cache->by_key[i].chains);
	}
	after_fork();
}

static bool forks_watched;

static void watch_forks(void)
{
	forks_watched = !pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void init_shards(struct shard *shards, uint32_t (*hash_of)(const struct ah_link *link))
{
	for (size_t i = 0; i < SHARDS; i++)
		ah_chains_init(&shards[i].chains, hash_of);
}

struct ah_cache *ah_cache_new(const struct ah_provider *provider, int64_t max_age)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct ah_cache *cache;

	pthread_once(&once, watch_forks);
	cache = forks_watched ? aligned_alloc(CACHE_LINE, sizeof(*cache)) : NULL;
	if (!cache)
		return NULL;
	*cache = (struct ah_cache){ .provider = *provider, .max_age = max_age };
	cache->entries.item_size = sizeof(struct entry);
	ah_secret_init(&cache->secret);
	init_shards(cache->by_key, hash_by_key);
	init_shards(cache->by_pointer, hash_by_pointer);

	pthread_mutex_lock(&caches_lock);
	LIST_INSERT_HEAD(&caches, cache, in_process);
	pthread_mutex_unlock(&caches_lock);
	return cache;
}

static bool free_entry(struct ah_link *link, void *pool)
{
	ah_pool_give(pool, ah_container(link, struct entry, by_pointer));
	return true;
}

void ah_cache_free(struct ah_cache *cache)
{
	pthread_mutex_lock(&caches_lock);
	LIST_REMOVE(cache, in_process);
	pthread_mutex_unlock(&caches_lock);

	for (size_t i = 0; i < SHARDS; i++) {
		ah_chains_sift(&cache->by_pointer[i].chains, free_entry, &cache->entries);
		ah_chains_clear(&cache->by_pointer[i].chains);
		ah_chains_clear(&cache->by_key[i].chains);
	}
	free(cache);
}
