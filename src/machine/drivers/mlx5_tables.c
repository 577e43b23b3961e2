// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * mlx5 cuts each host page into 4 KiB slots for firmware, and counts only the slots in use. The
 * pages with a free slot are on one list.
 */
#include <inttypes.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "machine/drivers/walker.h"

#define SLOT (4 * KIB)

enum {
	DEVICE,
	USED_SLOTS,
	FREE_LIST,
	PAGE_LINK,
	FREE_COUNT,
	FREE_MASK,
	NEXT,
	PREV,
};

static const struct path paths[] = {
	[DEVICE] = { "mlx5_core_dev", "device", FIELD_POINTER },
	[USED_SLOTS] = { "mlx5_core_dev", "priv.fw_pages", FIELD_NUMBER },
	[FREE_LIST] = { "mlx5_core_dev", "priv.free_list", FIELD_STRUCT },
	[PAGE_LINK] = { "fw_page", "list", FIELD_STRUCT },
	[FREE_COUNT] = { "fw_page", "free_count", FIELD_NUMBER },
	[FREE_MASK] = { "fw_page", "bitmask", FIELD_NUMBER },
	[NEXT] = { "list_head", "next", FIELD_POINTER },
	[PREV] = { "list_head", "prev", FIELD_POINTER },
};

static void weigh(struct walk *walk, const struct rdma_handle *device, struct weight *weight)
{
	uint64_t core = device->driver_data, slots = walk->page_size / SLOT;
	uint64_t head = walk_member(walk, core, FREE_LIST), node = head;
	uint64_t used, unused = 0, used_on_list = 0;

	walk_require(walk, core && walk_read(walk, core, DEVICE) == device->parent,
		     "the function's driver data is not mlx5_core's");
	used = walk_read(walk, core, USED_SLOTS);
	while ((node = walk_list_next(walk, head, node, NEXT, PREV))) {
		uint64_t page = walk_container(walk, node, PAGE_LINK);
		uint64_t count = walk_read(walk, page, FREE_COUNT);
		uint64_t mask = walk_read(walk, page, FREE_MASK);

		/* A full page leaves the list, and an empty one is freed. */
		walk_require(walk, count && count < slots,
			     "a firmware page claims %" PRIu64 " free slots of %" PRIu64, count,
			     slots);
		walk_require(walk, count == (uint64_t)__builtin_popcountll(mask),
			     "a firmware page's free count and mask disagree");
		unused += count;
		used_on_list += slots - count;
	}
	walk_require(walk, used >= used_on_list && (used + unused) % slots == 0,
		     "the used and free slots do not make whole pages");
	weight->bytes = (used + unused) * SLOT;
	weight->slack_bytes = unused * SLOT;
}

const struct walker mlx5_walker = {
	RDMA_DRIVER_MLX5, "mlx5_core", paths, ARRAY_SIZE(paths), weigh,
};
