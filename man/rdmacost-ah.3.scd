rdmacost-ah(3)

# NAME

rdmacost_ah_cache_create, rdmacost_ah_cache_free, rdmacost_ah_get,
rdmacost_ah_put, rdmacost_ah_invalidate, rdmacost_ah_cache_stats - share RDMA
address handles

# SYNOPSIS

```
#include <rdmacost-ah.h>

int rdmacost_ah_cache_create(struct ibv_pd *pd,
        const struct rdmacost_ah_options *options,
        struct rdmacost_ah_cache **cache);
int rdmacost_ah_cache_free(struct rdmacost_ah_cache *cache);
int rdmacost_ah_get(struct rdmacost_ah_cache *cache,
        const struct ibv_ah_attr *attr, struct ibv_ah **ah);
int rdmacost_ah_put(struct rdmacost_ah_cache *cache, struct ibv_ah *ah);
int rdmacost_ah_invalidate(struct rdmacost_ah_cache *cache,
        const struct ibv_ah_attr *attr);
int rdmacost_ah_cache_stats(struct rdmacost_ah_cache *cache,
        struct rdmacost_ah_stats *stats);
```

Build with *pkg-config --cflags --libs rdmacost-ah*.

# DESCRIPTION

A cache hands out one reference-counted address handle for identical attributes
on one protection domain. It keeps no handle that nobody holds.

*rdmacost_ah_cache_create*() makes a cache for _pd_, which must outlive it.
_options_ may be NULL.

```
struct rdmacost_ah_options {
        size_t size;         /* sizeof(struct rdmacost_ah_options) */
        uint32_t max_age_ms; /* 0 means 1000 */
        uint32_t flags;
};
```

A handle that is *max_age_ms* old is not handed out again, since on RoCE it
keeps the MAC address that the peer had when it was made. The clock ticks every
1 to 10 ms.

On an mlx5 or hns device every get makes a new handle, unless *flags* has
*RDMACOST_AH_SHARE_MLX5*. On RoCE those providers draw a UDP source port for each
handle whose flow label is 0, so sharing pins such traffic to one path.

*rdmacost_ah_cache_free*() frees a cache in which no reference is held. NULL is
allowed.

*rdmacost_ah_get*() stores a reference in _ah_. It is the provider's own
pointer, fit for any work request. Attributes are compared field by field:
padding is ignored, and so is *grh* if *is_global* is 0. A failure is never
remembered.

*rdmacost_ah_put*() gives a reference back, and destroys the handle with the
last one. If that fails, the caller still holds its reference. Never pass such a
handle to *ibv_destroy_ah*(3).

*rdmacost_ah_invalidate*() makes the next get of _attr_, or of anything if it is
NULL, create a new handle. Holders keep theirs. Call it when a neighbour, a
route, a GID or a LID has changed.

*rdmacost_ah_cache_stats*() fills in _stats_. While other threads use the cache,
the fields may stem from slightly different moments.

```
struct rdmacost_ah_stats {
        size_t size;         /* set to sizeof(struct rdmacost_ah_stats) */
        uint64_t hits;       /* gets that needed no ibv_create_ah() */
        uint64_t creates;    /* calls of ibv_create_ah() */
        uint64_t failures;   /* gets that failed */
        uint64_t handles;    /* alive now */
        uint64_t references; /* gets that have not been put */
};
```

A get, a put and invalidating one address take constant time, amortised. The
statistics and invalidating everything walk the cache.

# RETURN VALUE

0, or a negative errno. *errno* itself is left alone.

*-EINVAL*
	An argument is NULL, or a *size* is too small.

*-EOPNOTSUPP*
	The options ask for something that this version does not know.

*-ENOMEM*
	There is no memory.

*-EBUSY*
	The cache to be freed still has references.

*-ENOENT*
	The handle to be put is not held from this cache.

A get or a put also returns the provider's error, or *-EIO* if it gave none.

# THREADS AND FORK

Any thread may call any function, except that nothing else may use a cache that
is being freed. No lock is held during a call of the provider. The functions are
not async-signal-safe.

After *fork*(2) the child is handed none of its parent's handles. It may put
those that it inherited, which never destroys them, and they do not keep it from
freeing the cache.

# COMPATIBILITY

Functions and fields are only ever added, fields at the end. A program that is
built against a later header runs with this library if the options that it does
not know are zero. Statistics that it does not know are zeroed, and *size* is
set to the part that it filled in.

# EXAMPLE

```
struct rdmacost_ah_cache *cache;
struct ibv_ah *ah;
int error = rdmacost_ah_cache_create(pd, NULL, &cache);

if (error)
        return error;
error = rdmacost_ah_get(cache, &attr, &ah);
if (!error) {
        send_and_wait(qp, ah);
        error = rdmacost_ah_put(cache, ah);
}
rdmacost_ah_cache_free(cache);
```

_examples/ah-cache.c_ in the source is a whole program.

# SEE ALSO

*rdmacost-ah*(1), *ibv_create_ah*(3)
