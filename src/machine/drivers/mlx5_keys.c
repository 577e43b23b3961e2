// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The memory keys that mlx5_ib makes ahead and uses again. Their size follows from their number. */
#include <sys/param.h>

#include "base/parse.h"
#include "base/units.h"
#include "machine/drivers/mlx5.h"

enum {
	ENTRY_BYTES = 8,
	OCTWORD = 16,	  /* a key's entries take whole ones, and an indirect entry takes one */
	INDIRECT_KEY = 1, /* in a pool's vendor key */
	/* Those above hold indirect keys, whose number is not their size. */
	LARGEST_MTT_BUCKET = 22,
};

/* Firmware cannot keep more of them in host memory than it has pages there. */
static void set_bytes(struct collector *collector, struct function *function,
		      enum mlx5_property which, struct fact bytes)
{
	const struct reading *counter = memory_reading(&function->memory, METHOD_COUNTER);

	if (counter->bytes.known)
		bytes.value = MIN(bytes.value, counter->bytes.value);
	property_set(collector->arena, &mlx5_properties[which], function, bytes);
}

static struct fact sum_buckets(struct collector *collector, const char *folder,
			       const struct listing *buckets, const char *file)
{
	uint64_t bytes = 0, order;

	array_for_each_pointer(bucket, buckets) {
		struct fact keys;

		if (parse_u64(bucket, &order) || order > LARGEST_MTT_BUCKET)
			continue;
		keys = collector_number(collector, "%s/%s/%s", folder, bucket, file);
		if (!keys.known || keys.value > UINT32_MAX)
			return fact_unknown(keys.known ? NULL : keys.note);
		bytes = add_saturating(bytes, (keys.value << order) * ENTRY_BYTES);
	}
	return fact_known(bytes, "keys at 8 bytes an entry");
}

static bool read_cache(struct collector *collector, struct function *function,
		       enum mkey_cache where, const char *parent)
{
	AUTO_FREE char *folder = xasprintf("%s/mr_cache", parent);
	AUTO_LISTING struct listing buckets = { 0 };

	if (!collector_listing(collector, &buckets, "%s", folder))
		return false;
	((struct mlx5_data *)function->driver_data)->mkey_cache = where;
	set_bytes(collector, function, MLX5_MKEY_CACHE_BYTES,
		  sum_buckets(collector, folder, &buckets, "cur"));
	/* Lockdown refuses a file of debugfs that can be written, and logs each attempt. */
	if (where == MKEY_CACHE_SYSFS || streq(collector->machine->system.lockdown, "none"))
		set_bytes(collector, function, MLX5_MKEY_BYTES,
			  sum_buckets(collector, folder, &buckets, "size"));
	return true;
}

static bool get_u32(const struct record *record, const char *key, uint64_t *value)
{
	return record_get_number(record, key, value) && *value <= UINT32_MAX;
}

static uint64_t times(uint64_t count, uint64_t bytes)
{
	return __builtin_mul_overflow(count, bytes, &bytes) ? UINT64_MAX : bytes;
}

static bool read_pools(struct collector *collector, struct function *function,
		       const struct rdma_device *rdma)
{
	AUTO_FREE char *records = mlx5_ask(collector, "rdma-pools", rdma->name);
	uint64_t spare_bytes = 0, all_bytes = 0;
	struct record record;

	if (!records)
		return false;
	for (char *cursor = records; record_next(&cursor, &record);) {
		uint64_t blocks, spare, used, vendor_key, each;

		if (!record_is(&record, "pool"))
			continue;
		if (!get_u32(&record, "blocks", &blocks) || !get_u32(&record, "spare", &spare) ||
		    !get_u32(&record, "used", &used) ||
		    !record_get_number(&record, "vendor_key", &vendor_key))
			return false;
		each = vendor_key & INDIRECT_KEY ? blocks * OCTWORD :
						   roundup(blocks * ENTRY_BYTES, OCTWORD);
		spare_bytes = add_saturating(spare_bytes, times(spare, each));
		all_bytes = add_saturating(all_bytes, times(spare + used, each));
	}
	((struct mlx5_data *)function->driver_data)->mkey_cache = MKEY_CACHE_POOLS;
	set_bytes(collector, function, MLX5_MKEY_CACHE_BYTES,
		  fact_known(spare_bytes, "FRMR pools"));
	set_bytes(collector, function, MLX5_MKEY_BYTES, fact_known(all_bytes, "FRMR pools"));
	return true;
}

void mlx5_read_keys(struct collector *collector, struct function *function)
{
	AUTO_FREE char *debugfs = xasprintf(DEBUGFS "%s", function->name);

	if (read_cache(collector, function, MKEY_CACHE_DEBUGFS, debugfs))
		return;
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (!rdma->software_driver &&
		    (read_cache(collector, function, MKEY_CACHE_SYSFS, rdma->path) ||
		     read_pools(collector, function, rdma)))
			return;
}
