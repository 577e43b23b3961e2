// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The rivals do the library's work with its own key, hash functions and clock. Only the data
 * structure and the locking differ.
 */
#include "ah-rivals.h"

#include <glib.h>
#include <pthread.h>
#include <rdmacost-ah.h>

#include "libah/key.h"

#define MAX_AGE_MS UINT32_MAX

static void *library_create(struct ibv_pd *pd)
{
	struct rdmacost_ah_options options = { sizeof(options), MAX_AGE_MS };
	struct rdmacost_ah_cache *cache;

	if (rdmacost_ah_cache_create(pd, &options, &cache))
		abort();
	return cache;
}

static struct ibv_ah *library_get(void *cache, const struct ibv_ah_attr *attr)
{
	struct ibv_ah *ah;

	if (rdmacost_ah_get(cache, attr, &ah))
		abort();
	return ah;
}

static void library_put(void *cache, struct ibv_ah *ah)
{
	if (rdmacost_ah_put(cache, ah))
		abort();
}

static void library_free(void *cache)
{
	if (rdmacost_ah_cache_free(cache))
		abort();
}

const struct sharer with_library = { library_create, library_get, library_put, library_free };

struct item {
	struct ah_key key;
	struct ibv_ah *ah;
	int64_t born;
	uint64_t references;
	struct item *next; /* in the list */
};

struct rival {
	pthread_mutex_t lock;
	struct ibv_pd *pd;
	GHashTable *by_key, *by_pointer;
	struct item *list;
};

static struct ah_secret secret;

static guint hash_key(gconstpointer key)
{
	return ah_key_hash(key, &secret);
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
	return ah_key_equal(a, b);
}

static __attribute__((constructor)) void choose_secret(void)
{
	ah_secret_init(&secret);
}

static void *rival_create(struct ibv_pd *pd)
{
	struct rival *rival = g_new0(struct rival, 1);

	pthread_mutex_init(&rival->lock, NULL);
	rival->pd = pd;
	rival->by_key = g_hash_table_new(hash_key, equal_keys);
	rival->by_pointer = g_hash_table_new(NULL, NULL);
	return rival;
}

static void rival_free(void *cache)
{
	struct rival *rival = cache;

	g_hash_table_destroy(rival->by_key);
	g_hash_table_destroy(rival->by_pointer);
	g_free(rival);
}

static bool young(const struct item *item, int64_t now)
{
	return now - item->born < ah_age_from_ms(MAX_AGE_MS);
}

static struct item *new_item(struct rival *rival, const struct ibv_ah_attr *attr, int64_t now)
{
	struct item *item = g_new0(struct item, 1);

	item->key = ah_key_of(rival->pd, attr);
	item->ah = ibv_create_ah(rival->pd, (struct ibv_ah_attr *)attr);
	item->born = now;
	if (!item->ah)
		abort();
	return item;
}

static void free_item(struct item *item)
{
	if (ibv_destroy_ah(item->ah))
		abort();
	g_free(item);
}

static struct ibv_ah *glib_get(void *cache, const struct ibv_ah_attr *attr)
{
	struct rival *rival = cache;
	struct ah_key key = ah_key_of(rival->pd, attr);
	int64_t now = ah_now();
	struct item *item;

	pthread_mutex_lock(&rival->lock);
	item = g_hash_table_lookup(rival->by_key, &key);
	if (!item || !young(item, now)) {
		item = new_item(rival, attr, now);
		g_hash_table_add(rival->by_key, item);
		g_hash_table_insert(rival->by_pointer, item->ah, item);
	}
	item->references++;
	pthread_mutex_unlock(&rival->lock);
	return item->ah;
}

static void glib_put(void *cache, struct ibv_ah *ah)
{
	struct rival *rival = cache;
	struct item *item;

	pthread_mutex_lock(&rival->lock);
	item = g_hash_table_lookup(rival->by_pointer, ah);
	if (!--item->references) {
		if (g_hash_table_lookup(rival->by_key, item) == item)
			g_hash_table_remove(rival->by_key, item);
		g_hash_table_remove(rival->by_pointer, ah);
		free_item(item);
	}
	pthread_mutex_unlock(&rival->lock);
}

const struct sharer with_glib = { rival_create, glib_get, glib_put, rival_free };

static struct ibv_ah *list_get(void *cache, const struct ibv_ah_attr *attr)
{
	struct rival *rival = cache;
	struct ah_key key = ah_key_of(rival->pd, attr);
	int64_t now = ah_now();
	struct item *item;

	pthread_mutex_lock(&rival->lock);
	item = rival->list;
	while (item && !(ah_key_equal(&item->key, &key) && young(item, now)))
		item = item->next;
	if (!item) {
		item = new_item(rival, attr, now);
		item->next = rival->list;
		rival->list = item;
	}
	item->references++;
	pthread_mutex_unlock(&rival->lock);
	return item->ah;
}

static void list_put(void *cache, struct ibv_ah *ah)
{
	struct rival *rival = cache;
	struct item **at, *item;

	pthread_mutex_lock(&rival->lock);
	for (at = &rival->list; (*at)->ah != ah; at = &(*at)->next)
		;
	item = *at;
	if (!--item->references) {
		*at = item->next;
		free_item(item);
	}
	pthread_mutex_unlock(&rival->lock);
}

const struct sharer with_list = { rival_create, list_get, list_put, rival_free };
