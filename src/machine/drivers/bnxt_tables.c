// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* bnxt_en's context memory: areas of pages, each behind one or two levels of page table. */
#include <inttypes.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <sys/param.h>

#include "machine/drivers/walker.h"

#define NETDEV_ALIGN 32

enum {
	NETDEV,
	NETDEV_PRIV,
	OWN_NETDEV,
	CONTEXT,
	AREA_PAGES,
	AREA_SLOTS,
	RING_PAGES,
	RING_PAGE_SIZE,
	RING_TABLE,
	SUBAREAS,
	/* Either an array of types, as in Linux 6.12, ... */
	TYPE_INSTANCES,
	TYPE_AREAS,
	TYPES,
	/* ... or a member for each, as in 6.1. */
	TQM_AREAS,
	FIRST_AREA,
	LAST_AREA = FIRST_AREA + 6,
};

static const struct path paths[] = {
	[NETDEV] = { "net_device", "", FIELD_STRUCT },
	[NETDEV_PRIV] = { "net_device", "priv", FIELD_ARRAY, true },
	[OWN_NETDEV] = { "bnxt", "dev", FIELD_POINTER },
	[CONTEXT] = { "bnxt", "ctx", FIELD_POINTER },
	[AREA_PAGES] = { "bnxt_ctx_pg_info", "nr_pages", FIELD_NUMBER },
	[AREA_SLOTS] = { "bnxt_ctx_pg_info", "ctx_pg_arr", FIELD_ARRAY },
	[RING_PAGES] = { "bnxt_ctx_pg_info", "ring_mem.nr_pages", FIELD_NUMBER },
	[RING_PAGE_SIZE] = { "bnxt_ctx_pg_info", "ring_mem.page_size", FIELD_NUMBER },
	[RING_TABLE] = { "bnxt_ctx_pg_info", "ring_mem.pg_tbl", FIELD_POINTER },
	[SUBAREAS] = { "bnxt_ctx_pg_info", "ctx_pg_tbl", FIELD_POINTER },
	[TYPE_INSTANCES] = { "bnxt_ctx_mem_type", "instance_bmap", FIELD_NUMBER, true },
	[TYPE_AREAS] = { "bnxt_ctx_mem_type", "pg_info", FIELD_POINTER, true },
	[TYPES] = { "bnxt_ctx_mem_info", "ctx_arr", FIELD_ARRAY, true },
	[TQM_AREAS] = { "bnxt_ctx_mem_info", "tqm_mem", FIELD_ARRAY, true },
	[FIRST_AREA] = { "bnxt_ctx_mem_info", "qp_mem", FIELD_STRUCT, true },
	{ "bnxt_ctx_mem_info", "srq_mem", FIELD_STRUCT, true },
	{ "bnxt_ctx_mem_info", "cq_mem", FIELD_STRUCT, true },
	{ "bnxt_ctx_mem_info", "vnic_mem", FIELD_STRUCT, true },
	{ "bnxt_ctx_mem_info", "stat_mem", FIELD_STRUCT, true },
	{ "bnxt_ctx_mem_info", "mrav_mem", FIELD_STRUCT, true },
	[LAST_AREA] = { "bnxt_ctx_mem_info", "tim_mem", FIELD_STRUCT, true },
};

static bool has_fields(const struct walk *walk, int first, int last)
{
	while (first <= last && walk->fields[first].path)
		first++;
	return first > last;
}

static uint64_t ring_pages(struct walk *walk, uint64_t area)
{
	uint64_t pages = walk_read(walk, area, RING_PAGES);

	walk_require(walk, pages <= walk->fields[AREA_SLOTS].count,
		     "a context page table claims %" PRIu64 " pages", pages);
	return pages;
}

static uint64_t area_bytes(struct walk *walk, uint64_t area)
{
	uint64_t wanted = area ? walk_read(walk, area, AREA_PAGES) : 0;
	uint64_t size, top, subareas, below = 0;

	if (!wanted)
		return 0;
	size = walk_read(walk, area, RING_PAGE_SIZE);
	walk_require(walk, size >= 4 * KIB && size <= 64 * KIB && powerof2(size),
		     "a context page claims %" PRIu64 " bytes", size);
	top = ring_pages(walk, area);
	subareas = walk_read(walk, area, SUBAREAS);
	/* With two levels, the top pages are the subareas' page tables. */
	for (uint64_t i = 0; subareas && i < top && walk_ok(walk); i++)
		below += ring_pages(walk, walk_read_slot(walk, subareas, i, SUBAREAS));
	walk_require(walk, wanted == (subareas ? below : top),
		     "a context area and its page tables disagree");
	return (top + below + !!walk_read(walk, area, RING_TABLE)) * walk_whole_pages(walk, size);
}

static uint64_t typed_bytes(struct walk *walk, uint64_t context)
{
	uint64_t bytes = 0;

	for (uint64_t i = 0; i < walk->fields[TYPES].count && walk_ok(walk); i++) {
		uint64_t type = walk_item(walk, walk_member(walk, context, TYPES), i, TYPE_AREAS);
		uint64_t areas = walk_read(walk, type, TYPE_AREAS);
		int instances = __builtin_popcountll(walk_read(walk, type, TYPE_INSTANCES)) ?: 1;

		for (int j = 0; areas && j < instances; j++)
			bytes += area_bytes(walk, walk_item(walk, areas, (uint64_t)j, AREA_PAGES));
	}
	return bytes;
}

static uint64_t named_bytes(struct walk *walk, uint64_t context)
{
	uint64_t tqm_areas = walk_member(walk, context, TQM_AREAS), bytes = 0;

	for (int area = FIRST_AREA; area <= LAST_AREA; area++)
		bytes += area_bytes(walk, walk_member(walk, context, area));
	for (uint64_t i = 0; i < walk->fields[TQM_AREAS].count; i++)
		bytes += area_bytes(walk, walk_read_slot(walk, tqm_areas, i, SUBAREAS));
	return bytes;
}

static uint64_t netdev_priv(const struct walk *walk, uint64_t netdev)
{
	if (walk->fields[NETDEV_PRIV].path)
		return walk_member(walk, netdev, NETDEV_PRIV);
	return netdev + roundup(walk->fields[NETDEV].size, NETDEV_ALIGN);
}

static void weigh(struct walk *walk, const struct rdma_handle *device, struct weight *weight)
{
	uint64_t netdev = device->driver_data, bnxt = netdev_priv(walk, netdev), context;
	bool typed = has_fields(walk, TYPE_INSTANCES, TYPES);

	walk_require(walk, typed || has_fields(walk, TQM_AREAS, LAST_AREA),
		     "this kernel's BTF lacks both known forms of bnxt_ctx_mem_info");
	walk_require(walk, netdev && walk_read(walk, bnxt, OWN_NETDEV) == netdev,
		     "the function's driver data is not bnxt_en's");
	context = walk_read(walk, bnxt, CONTEXT);
	if (context)
		weight->bytes = typed ? typed_bytes(walk, context) : named_bytes(walk, context);
	walk_require(walk, weight->bytes, "bnxt_en holds no context memory for it");
}

const struct walker bnxt_walker = {
	RDMA_DRIVER_BNXT_RE, "bnxt_en", paths, ARRAY_SIZE(paths), weigh,
};
