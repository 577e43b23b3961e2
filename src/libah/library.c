// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The public interface: checks its arguments, and keeps errno. */
#include "libah/rdmacost-ah.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libah/cache.h"
#include "libah/settings.h"
#include "libah/spreading.h"

struct rdmacost_ah_cache {
	struct ah_cache *cache;
	struct ibv_pd *pd;
};

static void restore_errno(const int *saved)
{
	errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static int create_handle(void *context, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
			 struct ibv_ah **ah)
{
	/* ibv_create_ah() does not promise to leave it alone. */
	struct ibv_ah_attr copy = *attr;

	errno = 0;
	*ah = ibv_create_ah(pd, &copy);
	return *ah ? 0 : -(abs(errno) ?: EIO);
}

static int destroy_handle(void *context, struct ibv_ah *ah)
{
	/* A positive errno by the manual, but some providers negate it. */
	return -abs(ibv_destroy_ah(ah));
}

/* A caller built against a later header is welcome as long as it asks for nothing new. */
static int check_options(const struct rdmacost_ah_options *options)
{
	const unsigned char *bytes = (const unsigned char *)options;

	if (options->size < sizeof(*options))
		return -EINVAL;
	for (size_t i = sizeof(*options); i < options->size; i++)
		if (bytes[i])
			return -EOPNOTSUPP;
	return options->flags & ~RDMACOST_AH_SHARE_MLX5 ? -EOPNOTSUPP : 0;
}

static int64_t max_age_for(const struct ibv_pd *pd, const struct rdmacost_ah_options *options)
{
	if (!(options->flags & RDMACOST_AH_SHARE_MLX5) && ah_spreads_paths(pd->context->device))
		return 0;
	return ah_age_from_ms(options->max_age_ms ?: AH_DEFAULT_MAX_AGE_MS);
}

int rdmacost_ah_cache_create(struct ibv_pd *pd, const struct rdmacost_ah_options *options,
			     struct rdmacost_ah_cache **cache)
{
	static const struct rdmacost_ah_options defaults = { .size = sizeof(defaults) };
	static const struct ah_provider verbs = { create_handle, destroy_handle };
	struct rdmacost_ah_cache *made;
	KEEP_ERRNO;
	int error;

	if (!pd || !cache)
		return -EINVAL;
	*cache = NULL;
	options = options ?: &defaults;
	error = check_options(options);
	if (error)
		return error;
	made = malloc(sizeof(*made));
	if (!made)
		return -ENOMEM;
	made->pd = pd;
	made->cache = ah_cache_new(&verbs, max_age_for(pd, options));
	if (!made->cache) {
		free(made);
		return -ENOMEM;
	}
	*cache = made;
	return 0;
}

int rdmacost_ah_cache_free(struct rdmacost_ah_cache *cache)
{
	KEEP_ERRNO;

	if (!cache)
		return 0;
	if (ah_cache_totals(cache->cache).handles)
		return -EBUSY;
	ah_cache_free(cache->cache);
	free(cache);
	return 0;
}

int rdmacost_ah_get(struct rdmacost_ah_cache *cache, const struct ibv_ah_attr *attr,
		    struct ibv_ah **ah)
{
	KEEP_ERRNO;

	if (!cache || !attr || !ah)
		return -EINVAL;
	return ah_cache_get(cache->cache, cache->pd, attr, ah_now(), NULL, ah);
}

int rdmacost_ah_put(struct rdmacost_ah_cache *cache, struct ibv_ah *ah)
{
	KEEP_ERRNO;
	int error;

	if (!cache || !ah)
		return -EINVAL;
	error = ah_cache_put(cache->cache, ah, NULL);
	return error == AH_NOT_CACHED ? -ENOENT : error;
}

int rdmacost_ah_invalidate(struct rdmacost_ah_cache *cache, const struct ibv_ah_attr *attr)
{
	KEEP_ERRNO;

	if (!cache)
		return -EINVAL;
	if (attr)
		ah_cache_retire(cache->cache, cache->pd, attr);
	else
		ah_cache_retire_all(cache->cache, cache->pd);
	return 0;
}

int rdmacost_ah_cache_stats(struct rdmacost_ah_cache *cache, struct rdmacost_ah_stats *stats)
{
	struct ah_cache_totals totals;
	KEEP_ERRNO;

	if (!cache || !stats || stats->size < sizeof(*stats))
		return -EINVAL;
	totals = ah_cache_totals(cache->cache);
	memset(stats + 1, 0, stats->size - sizeof(*stats));
	*stats = (struct rdmacost_ah_stats){
		/* Tells a caller built against a later header which fields were filled in. */
		.size = sizeof(*stats),	   .hits = totals.hits,
		.creates = totals.creates, .failures = totals.failures,
		.handles = totals.handles, .references = totals.references,
	};
	return 0;
}
