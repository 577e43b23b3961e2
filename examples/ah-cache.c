// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Takes 100,000 references to one destination, more than many devices have address handles.
 *
 *   cc ah-cache.c $(pkg-config --cflags --libs rdmacost-ah)
 */
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <rdmacost-ah.h>
#include <stdio.h>
#include <string.h>

enum {
	PORT = 1,
	REFERENCES = 100000,
};

/* A real program learns its peers' addresses. This one uses its own. */
static int own_address(struct ibv_context *context, struct ibv_ah_attr *attr)
{
	*attr = (struct ibv_ah_attr){ .grh.hop_limit = 64, .is_global = 1, .port_num = PORT };
	return ibv_query_gid(context, PORT, 0, &attr->grh.dgid) ? -EIO : 0;
}

static int use_cache(struct rdmacost_ah_cache *cache, const struct ibv_ah_attr *attr)
{
	struct rdmacost_ah_stats stats = { .size = sizeof(stats) };
	static struct ibv_ah *held[REFERENCES];
	size_t count = 0;
	int error = 0;

	while (count < REFERENCES && !(error = rdmacost_ah_get(cache, attr, &held[count])))
		count++;
	if (!error && !(error = rdmacost_ah_cache_stats(cache, &stats)))
		printf("references: %" PRIu64 ", address handles: %" PRIu64 "\n", stats.references,
		       stats.handles);
	while (count) {
		int failure = rdmacost_ah_put(cache, held[--count]);

		error = error ? error : failure;
	}
	return error;
}

static int use_pd(struct ibv_pd *pd)
{
	/* Nothing is sent, so mlx5's spreading over paths does not matter here. */
	struct rdmacost_ah_options options = {
		.size = sizeof(options),
		.max_age_ms = 60000,
		.flags = RDMACOST_AH_SHARE_MLX5,
	};
	struct rdmacost_ah_cache *cache;
	struct ibv_ah_attr attr;
	int error = own_address(pd->context, &attr);

	if (!error)
		error = rdmacost_ah_cache_create(pd, &options, &cache);
	if (error)
		return error;
	error = use_cache(cache, &attr);
	return error ? error : rdmacost_ah_cache_free(cache);
}

int main(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = devices && devices[0] ? ibv_open_device(devices[0]) : NULL;
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	int error = pd ? use_pd(pd) : -ENODEV;

	if (error)
		fprintf(stderr, "ah-cache: %s\n", strerror(-error));
	if (pd)
		ibv_dealloc_pd(pd);
	if (context)
		ibv_close_device(context);
	if (devices)
		ibv_free_device_list(devices);
	return error ? 1 : 0;
}
