// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/preload/tracker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "libah/chains.h"
#include "libah/preload/real.h"
#include "libah/spreading.h"

/* The live handles with one key. */
struct kind {
	struct ah_link link;
	struct ah_key key;
	uint32_t hash;
	struct device *device;
	struct ibv_context *context;
	uint64_t groups;
	struct group *newest;
};

/* Those of a kind that the cache would serve with one handle. */
struct group {
	struct kind *kind;
	int64_t born;
	uint64_t handles;
};

struct handle {
	struct ah_link link;
	struct ibv_ah *ah;
	struct group *group;
	uint64_t holders;
	bool from_cache;
};

enum match {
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
} tracker = { .lock = PTHREAD_MUTEX_INITIALIZER };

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
	pthread_mutex_lock(&tracker.lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&tracker.lock);
}

/* A child frees nothing: that would copy every page, mostly just ahead of an exec. */
static void start_empty(void)
{
	ah_chains_init(&tracker.kinds, hash_kind);
	ah_chains_init(&tracker.handles, hash_handle);
	tracker.devices = NULL;
}

static void after_fork_in_child(void)
{
	start_empty();
	unlock();
}

bool tracker_start(int64_t max_age)
{
	tracker.max_age = max_age;
	ah_secret_init(&tracker.secret);
	start_empty();
	return !pthread_atfork(lock, unlock, after_fork_in_child);
}

static struct device *find_device(const char *name)
{
	struct device *device = tracker.devices;

	while (device && strcmp(device->name, name) != 0)
		device = device->next;
	return device;
}

static struct device *add_device(const struct ibv_device *verbs_device, bool spreads_paths)
{
	struct device *device = calloc(1, sizeof(*device));

	if (!device)
		return NULL;
	memcpy(device->name, verbs_device->name, sizeof(device->name));
	device->spreads_paths = spreads_paths;
	device->account = account_open(device->name);
	device->account.device->spreads_paths |= spreads_paths;
	device->next = tracker.devices;
	tracker.devices = device;
	return device;
}

struct device *tracker_device(struct ibv_context *context)
{
	struct device *device = find_device(context->device->name);
	struct ibv_device_attr limits;
	bool spreads_paths;

	if (device)
		return device;
	spreads_paths = ah_spreads_paths(context->device);
	lock();
	device = find_device(context->device->name) ?: add_device(context->device, spreads_paths);
	unlock();
	if (device && !device->account.device->max_ah && !real_query_device(context, &limits))
		device->account.device->max_ah = limits.max_ah;
	return device;
}

static struct kind *find_kind(const struct ah_key *key, uint32_t hash)
{
	struct ah_link *at = ah_chains_first(&tracker.kinds, hash);

	while (at && !ah_key_equal(&ah_container(at, struct kind, link)->key, key))
		at = at->next;
	return at ? ah_container(at, struct kind, link) : NULL;
}

static struct handle *find_handle(const struct ibv_ah *ah)
{
	struct ah_link *at = ah_chains_first(&tracker.handles, ah_pointer_hash(ah));

	while (at && ah_container(at, struct handle, link)->ah != ah)
		at = at->next;
	return at ? ah_container(at, struct handle, link) : NULL;
}

static struct kind *add_kind(const struct handle_info *info, uint32_t hash)
{
	struct kind *kind = malloc(sizeof(*kind));

	if (!kind)
		return NULL;
	*kind = (struct kind){
		.key = info->key,
		.hash = hash,
		.device = info->device,
		.context = info->context,
	};
	ah_chains_add(&tracker.kinds, &kind->link);
	account_move(&kind->device->account, AH_DISTINCT, 1);
	return kind;
}

static enum match join_group(struct handle *handle, const struct handle_info *info)
{
	uint32_t hash = ah_key_hash(&info->key, &tracker.secret);
	struct kind *kind = find_kind(&info->key, hash);
	struct group *group = kind ? kind->newest : NULL;

	if (group && info->when - group->born < tracker.max_age) {
		group->handles++;
		handle->group = group;
		return DUPLICATE_OF_YOUNG;
	}
	group = malloc(sizeof(*group));
	if (group && !kind)
		kind = add_kind(info, hash);
	if (!group || !kind) {
		free(group);
		return NOT_RECORDED;
	}
	*group = (struct group){ .kind = kind, .born = info->when, .handles = 1 };
	handle->group = kind->newest = group;
	account_move(&kind->device->account, AH_IF_SHARED, 1);
	return kind->groups++ ? DUPLICATE_OF_OLD : FIRST_OF_ITS_KIND;
}

static void leave_group(struct group *group)
{
	struct kind *kind = group->kind;

	if (--group->handles)
		return;
	if (kind->newest == group)
		kind->newest = NULL;
	free(group);
	account_move(&kind->device->account, AH_IF_SHARED, -1);
	if (--kind->groups)
		return;
	account_move(&kind->device->account, AH_DISTINCT, -1);
	ah_chains_remove(&tracker.kinds, &kind->link);
	free(kind);
}

static const struct account *account_of(const struct handle *handle)
{
	return &handle->group->kind->device->account;
}

/* The caller takes it out of the table. */
static void free_handle(struct handle *handle)
{
	account_move(account_of(handle), AH_LIVE, -(int64_t)handle->holders);
	account_move(account_of(handle), AH_REAL, -1);
	leave_group(handle->group);
	free(handle);
}

static void remove_handle(struct handle *handle)
{
	ah_chains_remove(&tracker.handles, &handle->link);
	free_handle(handle);
}

static enum match add_handle(struct ibv_ah *ah, const struct handle_info *info)
{
	struct handle *handle = malloc(sizeof(*handle));
	enum match match;

	if (!handle)
		return NOT_RECORDED;
	*handle = (struct handle){ .ah = ah, .holders = 1, .from_cache = info->from_cache };
	match = join_group(handle, info);
	if (match == NOT_RECORDED) {
		free(handle);
		return NOT_RECORDED;
	}
	ah_chains_add(&tracker.handles, &handle->link);
	account_move(account_of(handle), AH_REAL, 1);
	return match;
}

static enum match add_holder(struct ibv_ah *ah, const struct handle_info *info)
{
	enum match match = DUPLICATE_OF_YOUNG;
	struct handle *handle;

	lock();
	handle = find_handle(ah);
	if (handle && handle->from_cache && info->from_cache) {
		handle->holders++;
	} else {
		/* If the address is known, its last handle was destroyed out of our sight. */
		if (handle)
			remove_handle(handle);
		match = add_handle(ah, info);
	}
	if (match != NOT_RECORDED)
		account_move(&info->device->account, AH_LIVE, 1);
	unlock();
	return match;
}

void tracker_add(struct ibv_ah *ah, const struct handle_info *info)
{
	const struct account *account = &info->device->account;
	enum match match = add_holder(ah, info);

	if (match == NOT_RECORDED)
		account_add(account, AH_UNTRACKED, 1);
	else if (match != FIRST_OF_ITS_KIND)
		account_add(account, AH_DUPLICATES, 1);
	if (match == DUPLICATE_OF_YOUNG) {
		account_add(account, AH_REUSABLE, 1);
		account_add(account, AH_REUSABLE_NS, info->took);
	}
}

void tracker_restore(struct ibv_ah *ah, const struct handle_info *info)
{
	if (add_holder(ah, info) == NOT_RECORDED)
		account_add(&info->device->account, AH_UNTRACKED, 1);
}

bool tracker_remove(struct ibv_ah *ah, struct handle_info *info)
{
	struct handle *handle;
	bool known;

	lock();
	handle = find_handle(ah);
	known = handle;
	if (known) {
		const struct kind *kind = handle->group->kind;

		*info = (struct handle_info){
			.device = kind->device,
			.context = kind->context,
			.key = kind->key,
			.when = handle->group->born,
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
	const struct kind *kind = handle->group->kind;

	if (kind->key.pd != (uintptr_t)pd_or_context && kind->context != pd_or_context)
		return false;
	free_handle(handle);
	return true;
}

void tracker_remove_all(const void *pd_or_context)
{
	lock();
	ah_chains_sift(&tracker.handles, free_if_owned, (void *)pd_or_context);
	unlock();
}
