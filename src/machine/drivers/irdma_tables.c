// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* irdma's host memory cache (HMC): a table of 2 MiB segments, each one block or 512 pages. */
#include <inttypes.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "machine/drivers/walker.h"

#define PAGES_IN_SEGMENT 512
#define HMC_PAGE (4 * KIB)
#define MAX_SEGMENTS 65536
#define MAX_QPS (1 << 24)

enum {
	IBDEV,
	RF,
	HMC_INFO,
	OBJECTS,
	SEGMENT_COUNT,
	SEGMENTS,
	OBJECT_COUNT,
	SEGMENT_VALID,
	SEGMENT_TYPE,
	DIRECT_SIZE,
	DIRECTORY_SIZE,
	PAGES,
	PAGE_VALID,
	PAGE_BYTES,
	PAGE_IS_SLICE,
	TYPE_PAGED,
	TYPE_DIRECT,
	OBJECT_QP,
};

static const struct path paths[] = {
	[IBDEV] = { "irdma_device", "ibdev", FIELD_STRUCT },
	[RF] = { "irdma_device", "rf", FIELD_POINTER },
	[HMC_INFO] = { "irdma_pci_f", "sc_dev.hmc_info", FIELD_POINTER },
	[OBJECTS] = { "irdma_hmc_info", "hmc_obj", FIELD_POINTER },
	[SEGMENT_COUNT] = { "irdma_hmc_info", "sd_table.sd_cnt", FIELD_NUMBER },
	[SEGMENTS] = { "irdma_hmc_info", "sd_table.sd_entry", FIELD_POINTER },
	[OBJECT_COUNT] = { "irdma_hmc_obj_info", "cnt", FIELD_NUMBER },
	[SEGMENT_VALID] = { "irdma_hmc_sd_entry", "valid", FIELD_NUMBER },
	[SEGMENT_TYPE] = { "irdma_hmc_sd_entry", "entry_type", FIELD_NUMBER },
	[DIRECT_SIZE] = { "irdma_hmc_sd_entry", "u.bp.addr.size", FIELD_NUMBER },
	[DIRECTORY_SIZE] = { "irdma_hmc_sd_entry", "u.pd_table.pd_page_addr.size", FIELD_NUMBER },
	[PAGES] = { "irdma_hmc_sd_entry", "u.pd_table.pd_entry", FIELD_POINTER },
	[PAGE_VALID] = { "irdma_hmc_pd_entry", "valid", FIELD_NUMBER },
	[PAGE_BYTES] = { "irdma_hmc_pd_entry", "bp.addr.size", FIELD_NUMBER },
	[PAGE_IS_SLICE] = { "irdma_hmc_pd_entry", "rsrc_pg", FIELD_NUMBER },
	[TYPE_PAGED] = { "irdma_sd_entry_type", "IRDMA_SD_TYPE_PAGED", FIELD_CONSTANT },
	[TYPE_DIRECT] = { "irdma_sd_entry_type", "IRDMA_SD_TYPE_DIRECT", FIELD_CONSTANT },
	[OBJECT_QP] = { "irdma_hmc_rsrc_type", "IRDMA_HMC_IW_QP", FIELD_CONSTANT },
};

/* A block records the size that was asked for, yet takes whole host pages. */
static uint64_t block_bytes(struct walk *walk, uint64_t base, int field, uint64_t limit)
{
	uint64_t size = walk_read(walk, base, field);

	walk_require(walk, size && size <= limit && size % HMC_PAGE == 0,
		     "an HMC block claims %" PRIu64 " bytes", size);
	return walk_whole_pages(walk, size);
}

static uint64_t paged_bytes(struct walk *walk, uint64_t segment)
{
	uint64_t bytes = block_bytes(walk, segment, DIRECTORY_SIZE, HMC_PAGE);
	uint64_t pages = walk_follow(walk, segment, PAGES);

	for (uint64_t i = 0; i < PAGES_IN_SEGMENT && walk_ok(walk); i++) {
		uint64_t page = walk_item(walk, pages, i, PAGE_VALID);
		uint64_t block;

		if (!walk_read(walk, page, PAGE_VALID))
			continue;
		block = block_bytes(walk, page, PAGE_BYTES, HMC_PAGE);
		/* Page lists are slices of one buffer, and share their host pages. */
		bytes += walk_read(walk, page, PAGE_IS_SLICE) ? HMC_PAGE : block;
	}
	return bytes;
}

static uint64_t segment_bytes(struct walk *walk, uint64_t segment)
{
	uint64_t valid = walk_read(walk, segment, SEGMENT_VALID), type;

	/* A segment that was freed keeps its size. */
	if (!walk_require(walk, valid <= 1, "an HMC segment is neither valid nor invalid") ||
	    !valid)
		return 0;
	type = walk_read(walk, segment, SEGMENT_TYPE);
	if (type == walk->fields[TYPE_PAGED].constant)
		return paged_bytes(walk, segment);
	walk_require(walk, type == walk->fields[TYPE_DIRECT].constant,
		     "an HMC segment has the unknown type %" PRIu64, type);
	return block_bytes(walk, segment, DIRECT_SIZE, PAGES_IN_SEGMENT * HMC_PAGE);
}

static void weigh(struct walk *walk, const struct rdma_handle *device, struct weight *weight)
{
	uint64_t rf = walk_follow(walk, walk_container(walk, device->ib_device, IBDEV), RF);
	uint64_t hmc = walk_follow(walk, rf, HMC_INFO);
	uint64_t count = walk_read(walk, hmc, SEGMENT_COUNT);
	uint64_t segments = walk_follow(walk, hmc, SEGMENTS);
	uint64_t qps = walk_item(walk, walk_follow(walk, hmc, OBJECTS),
				 walk->fields[OBJECT_QP].constant, OBJECT_COUNT);

	walk_require(walk, count <= MAX_SEGMENTS, "the HMC claims %" PRIu64 " segments", count);
	for (uint64_t i = 0; i < count && walk_ok(walk); i++)
		weight->bytes += segment_bytes(walk, walk_item(walk, segments, i, SEGMENT_VALID));
	walk_require(walk, weight->bytes, "the HMC has no segment in use");

	weight->granted_qps = walk_read(walk, qps, OBJECT_COUNT);
	walk_require(walk, weight->granted_qps <= MAX_QPS, "the HMC claims %" PRIu64 " QPs",
		     weight->granted_qps);
}

const struct walker irdma_walker = {
	RDMA_DRIVER_IRDMA, "irdma", paths, ARRAY_SIZE(paths), weigh,
};
