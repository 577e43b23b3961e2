/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One reference-counted address handle for identical attributes. See rdmacost-ah(3). */
#ifndef RDMACOST_AH_H
#define RDMACOST_AH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RDMACOST_AH_API __attribute__((visibility("default")))

struct ibv_ah;
struct ibv_ah_attr;
struct ibv_pd;
struct rdmacost_ah_cache;

/* Share on mlx5 and hns too, although that pins RoCE traffic with flow label 0 to one path. */
#define RDMACOST_AH_SHARE_MLX5 (1u << 0)

struct rdmacost_ah_options {
	size_t size;	     /* sizeof(struct rdmacost_ah_options) */
	uint32_t max_age_ms; /* how long a handle is handed out; 0 means 1000 */
	uint32_t flags;
};

struct rdmacost_ah_stats {
	size_t size;	     /* sizeof(struct rdmacost_ah_stats), set by the caller */
	uint64_t hits;	     /* gets that needed no ibv_create_ah() */
	uint64_t creates;    /* calls of ibv_create_ah() */
	uint64_t failures;   /* gets that failed */
	uint64_t handles;    /* alive now */
	uint64_t references; /* gets that have not been put */
};

/* All return 0 or a negative errno, and leave errno alone. */

/* `options` may be NULL. The PD must outlive the cache. */
RDMACOST_AH_API int rdmacost_ah_cache_create(struct ibv_pd *pd,
					     const struct rdmacost_ah_options *options,
					     struct rdmacost_ah_cache **cache);
/* -EBUSY while a reference is held. NULL is fine. */
RDMACOST_AH_API int rdmacost_ah_cache_free(struct rdmacost_ah_cache *cache);

/* Give the handle back with rdmacost_ah_put(), never with ibv_destroy_ah(). */
RDMACOST_AH_API int rdmacost_ah_get(struct rdmacost_ah_cache *cache, const struct ibv_ah_attr *attr,
				    struct ibv_ah **ah);
/* The last put destroys the handle. If that fails, the caller still holds its reference. */
RDMACOST_AH_API int rdmacost_ah_put(struct rdmacost_ah_cache *cache, struct ibv_ah *ah);
/* The next get of `attr`, or of anything if it is NULL, makes a new handle. Holders keep theirs. */
RDMACOST_AH_API int rdmacost_ah_invalidate(struct rdmacost_ah_cache *cache,
					   const struct ibv_ah_attr *attr);
RDMACOST_AH_API int rdmacost_ah_cache_stats(struct rdmacost_ah_cache *cache,
					    struct rdmacost_ah_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
