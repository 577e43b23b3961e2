/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The cache behind both the library and the preload object. It keeps no idle handle, and calls the
 * provider with no lock held. Functions return 0 or a negative errno, and may change errno.
 */
#pragma once

#include "libah/key.h"

struct ah_cache;

/* `context` is what was passed to get or put. */
struct ah_provider {
	int (*create)(void *context, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
		      struct ibv_ah **ah);
	int (*destroy)(void *context, struct ibv_ah *ah);
};

/* After fork(), `handles` and `references` leave out what belongs to the parent. */
struct ah_cache_totals {
	uint64_t hits, creates, failures, handles, references;
};

/* Entries visited by a lookup that finds one: the mean over all entries. */
struct ah_cache_probes {
	double by_key, by_pointer;
};

/* With a `max_age` of 0 nothing is shared. NULL without memory. */
struct ah_cache *ah_cache_new(const struct ah_provider *provider, int64_t max_age);
/* Destroys no handle. */
void ah_cache_free(struct ah_cache *cache);

int ah_cache_get(struct ah_cache *cache, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
		 int64_t now, void *context, struct ibv_ah **ah);
/* Returns AH_NOT_CACHED, which is no errno, for a handle that did not come from this cache. */
int ah_cache_put(struct ah_cache *cache, struct ibv_ah *ah, void *context);
#define AH_NOT_CACHED 1

/* A retired handle is not handed out again. Its holders keep it. */
void ah_cache_retire(struct ah_cache *cache, const struct ibv_pd *pd,
		     const struct ibv_ah_attr *attr);
/* All handles of a PD or of a device context. Takes time in proportion to the whole cache. */
void ah_cache_retire_all(struct ah_cache *cache, const void *pd_or_context);

/* These too walk the whole cache. */
struct ah_cache_totals ah_cache_totals(struct ah_cache *cache);
struct ah_cache_probes ah_cache_probes(struct ah_cache *cache);
