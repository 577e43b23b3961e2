// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/preload/census.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "libah/chains.h"
#include "libah/mlx5.h"
#include "libah/preload/real.h"

/* The live handles with one key. */
struct kind {
	struct ah_link link;
	struct ah_key key;
	uint32_t hash;
	struct device *device;
	struct ibv_context *context;
	uint64_t cohorts;
	struct cohort *newest;
};

/* Those of a kind that the cache would serve with one handle. */
struct cohort {
	struct kind *kind;
	int64_t born;
	uint64_t handles;
};

struct handle {
	struct ah_link link;
	struct ibv_ah *ah;
	struct cohort *cohort;
	uint64_t holders;
	bool from_cache;
};

enum likeness {
	FIRST_OF_ITS_KIND,
	DUPLICATE_OF_OLD,
	DUPLICATE_OF_YOUNG,
	NOT_RECORDED,
};

static struct {
	pthread_mutex_t lock;
	struct ah_chains kinds, handles;
	struct device *_Atomic devices; /* only grows, so it is read without the lock */
	struct ah_secret secret;
	int64_t max_age;
} census = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint32_t hash_kind(const struct ah_link *link)
{
	return ah_container(link, struct kind, link)->hash;
}

static uint32_t hash_handle(const struct ah_link *link)
{
	return ah_pointer_hash(ah_container(link, struct handle, link)->ah);
}

static void lock(void)
{
	pthread_mutex_lock(&census.lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&census.lock);
}

/* A child frees nothing: that would copy every page, mostly just ahead of an exec. */
static void start_empty(void)
{
	ah_chains_init(&census.kinds, hash_kind);
	ah_chains_init(&census.handles, hash_handle);
	census.devices = NULL;
}

static void after_fork_in_child(void)
{
	start_empty();
	unlock();
}

bool census_start(int64_t max_age)
{
	census.max_age = max_age;
	ah_secret_init(&census.secret);
	start_empty();
	return !pthread_atfork(lock, unlock, after_fork_in_child);
}

static struct device *find_device(const char *name)
{
	struct device *device = census.devices;

	while (device && strcmp(device->name, name) != 0)
		device = device->next;
	return device;
}

static struct device *add_device(const struct ibv_device *verbs_device, bool mlx5)
{
	struct device *device = calloc(1, sizeof(*device));

	if (!device)
		return NULL;
	memcpy(device->name, verbs_device->name, sizeof(device->name));
	device->mlx5 = mlx5;
	device->account = account_open(device->name);
	device->account.device->mlx5 |= mlx5;
	device->next = census.devices;
	census.devices = device;
	return device;
}

struct device *census_device(struct ibv_context *context)
{
	struct device *device = find_device(context->device->name);
	struct ibv_device_attr limits;
	bool mlx5;

	if (device)
		return device;
	mlx5 = ah_is_mlx5(context->device);
	lock();
	device = find_device(context->device->name) ?: add_device(context->device, mlx5);
	unlock();
	if (device && !device->account.device->max_ah && !real_query_device(context, &limits))
		device->account.device->max_ah = limits.max_ah;
	return device;
}

static struct kind *find_kind(const struct ah_key *key, uint32_t hash)
{
	struct ah_link *at = ah_chains_first(&census.kinds, hash);

	while (at && !ah_key_equal(&ah_container(at, struct kind, link)->key, key))
		at = at->next;
	return at ? ah_container(at, struct kind, link) : NULL;
}

static struct handle *find_handle(const struct ibv_ah *ah)
{
	struct ah_link *at = ah_chains_first(&census.handles, ah_pointer_hash(ah));

	while (at && ah_container(at, struct handle, link)->ah != ah)
		at = at->next;
	return at ? ah_container(at, struct handle, link) : NULL;
}

static struct kind *add_kind(const struct sighting *sighting, uint32_t hash)
{
	struct kind *kind = malloc(sizeof(*kind));

	if (!kind)
		return NULL;
	*kind = (struct kind){
		.key = sighting->key,
		.hash = hash,
		.device = sighting->device,
		.context = sighting->context,
	};
	ah_chains_add(&census.kinds, &kind->link);
	account_move(&kind->device->account, AH_DISTINCT, 1);
	return kind;
}

static enum likeness join_cohort(struct handle *handle, const struct sighting *sighting)
{
	uint32_t hash = ah_key_hash(&sighting->key, &census.secret);
	struct kind *kind = find_kind(&sighting->key, hash);
	struct cohort *cohort = kind ? kind->newest : NULL;

	if (cohort && sighting->when - cohort->born < census.max_age) {
		cohort->handles++;
		handle->cohort = cohort;
		return DUPLICATE_OF_YOUNG;
	}
	cohort = malloc(sizeof(*cohort));
	if (cohort && !kind)
		kind = add_kind(sighting, hash);
	if (!cohort || !kind) {
		free(cohort);
		return NOT_RECORDED;
	}
	*cohort = (struct cohort){ .kind = kind, .born = sighting->when, .handles = 1 };
	handle->cohort = kind->newest = cohort;
	account_move(&kind->device->account, AH_IF_SHARED, 1);
	return kind->cohorts++ ? DUPLICATE_OF_OLD : FIRST_OF_ITS_KIND;
}

static void leave_cohort(struct cohort *cohort)
{
	struct kind *kind = cohort->kind;

	if (--cohort->handles)
		return;
	if (kind->newest == cohort)
		kind->newest = NULL;
	free(cohort);
	account_move(&kind->device->account, AH_IF_SHARED, -1);
	if (--kind->cohorts)
		return;
	account_move(&kind->device->account, AH_DISTINCT, -1);
	ah_chains_remove(&census.kinds, &kind->link);
	free(kind);
}

static const struct account *account_of(const struct handle *handle)
{
	return &handle->cohort->kind->device->account;
}

/* The caller takes it out of the table. */
static void free_handle(struct handle *handle)
{
	account_move(account_of(handle), AH_LIVE, -(int64_t)handle->holders);
	account_move(account_of(handle), AH_REAL, -1);
	leave_cohort(handle->cohort);
	free(handle);
}

static void remove_handle(struct handle *handle)
{
	ah_chains_remove(&census.handles, &handle->link);
	free_handle(handle);
}

static enum likeness add_handle(struct ibv_ah *ah, const struct sighting *sighting)
{
	struct handle *handle = malloc(sizeof(*handle));
	enum likeness likeness;

	if (!handle)
		return NOT_RECORDED;
	*handle = (struct handle){ .ah = ah, .holders = 1, .from_cache = sighting->from_cache };
	likeness = join_cohort(handle, sighting);
	if (likeness == NOT_RECORDED) {
		free(handle);
		return NOT_RECORDED;
	}
	ah_chains_add(&census.handles, &handle->link);
	account_move(account_of(handle), AH_REAL, 1);
	return likeness;
}

static enum likeness add_holder(struct ibv_ah *ah, const struct sighting *sighting)
{
	enum likeness likeness = DUPLICATE_OF_YOUNG;
	struct handle *handle;

	lock();
	handle = find_handle(ah);
	if (handle && handle->from_cache && sighting->from_cache) {
		handle->holders++;
	} else {
		/* If the address is known, its last handle was destroyed out of our sight. */
		if (handle)
			remove_handle(handle);
		likeness = add_handle(ah, sighting);
	}
	if (likeness != NOT_RECORDED)
		account_move(&sighting->device->account, AH_LIVE, 1);
	unlock();
	return likeness;
}

void census_add(struct ibv_ah *ah, const struct sighting *sighting)
{
	const struct account *account = &sighting->device->account;
	enum likeness likeness = add_holder(ah, sighting);

	if (likeness == NOT_RECORDED)
		account_add(account, AH_UNTRACKED, 1);
	else if (likeness != FIRST_OF_ITS_KIND)
		account_add(account, AH_DUPLICATES, 1);
	if (likeness == DUPLICATE_OF_YOUNG) {
		account_add(account, AH_REUSABLE, 1);
		account_add(account, AH_REUSABLE_NS, sighting->took);
	}
}

void census_restore(struct ibv_ah *ah, const struct sighting *sighting)
{
	if (add_holder(ah, sighting) == NOT_RECORDED)
		account_add(&sighting->device->account, AH_UNTRACKED, 1);
}

bool census_remove(struct ibv_ah *ah, struct sighting *sighting)
{
	struct handle *handle;
	bool known;

	lock();
	handle = find_handle(ah);
	known = handle;
	if (known) {
		const struct kind *kind = handle->cohort->kind;

		*sighting = (struct sighting){
			.device = kind->device,
			.context = kind->context,
			.key = kind->key,
			.when = handle->cohort->born,
			.from_cache = handle->from_cache,
		};
		account_move(account_of(handle), AH_LIVE, -1);
		if (!--handle->holders)
			remove_handle(handle);
	}
	unlock();
	return known;
}

static bool free_if_owned(struct ah_link *link, void *pd_or_context)
{
	struct handle *handle = ah_container(link, struct handle, link);
	const struct kind *kind = handle->cohort->kind;

	if (kind->key.pd != (uintptr_t)pd_or_context && kind->context != pd_or_context)
		return false;
	free_handle(handle);
	return true;
}

void census_remove_all(const void *pd_or_context)
{
	lock();
	ah_chains_sift(&census.handles, free_if_owned, (void *)pd_or_context);
	unlock();
}
