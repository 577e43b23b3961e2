// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* mlx4's context memory (ICM): two fixed areas, and tables that are backed as they are used. */
#include <inttypes.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "machine/drivers/walker.h"

#define MAX_BLOCK (256 * KIB)
#define MAX_AREAS (1 << 22)

enum {
	CORE,
	PRIV_CORE,
	PERSISTENT,
	FIRMWARE_AREA,
	AUX_AREA,
	FIRST_TABLE,
	LAST_TABLE = FIRST_TABLE + 13,
	AREA_COUNT,
	AREAS,
	CHUNKS,
	CHUNK_LINK,
	BLOCK_COUNT,
	COHERENT,
	SG,
	BUFFERS,
	SG_LENGTH,
	BUFFER_SIZE,
	NEXT,
	PREV,
};

static const struct path paths[] = {
	[CORE] = { "mlx4_dev_persistent", "dev", FIELD_POINTER },
	[PRIV_CORE] = { "mlx4_priv", "dev", FIELD_STRUCT },
	[PERSISTENT] = { "mlx4_priv", "dev.persist", FIELD_POINTER },
	[FIRMWARE_AREA] = { "mlx4_priv", "fw.fw_icm", FIELD_POINTER },
	[AUX_AREA] = { "mlx4_priv", "fw.aux_icm", FIELD_POINTER },
	[FIRST_TABLE] = { "mlx4_priv", "mr_table.mtt_table", FIELD_STRUCT },
	{ "mlx4_priv", "mr_table.dmpt_table", FIELD_STRUCT },
	{ "mlx4_priv", "cq_table.table", FIELD_STRUCT },
	{ "mlx4_priv", "cq_table.cmpt_table", FIELD_STRUCT },
	{ "mlx4_priv", "eq_table.table", FIELD_STRUCT },
	{ "mlx4_priv", "eq_table.cmpt_table", FIELD_STRUCT },
	{ "mlx4_priv", "srq_table.table", FIELD_STRUCT },
	{ "mlx4_priv", "srq_table.cmpt_table", FIELD_STRUCT },
	{ "mlx4_priv", "qp_table.qp_table", FIELD_STRUCT },
	{ "mlx4_priv", "qp_table.auxc_table", FIELD_STRUCT },
	{ "mlx4_priv", "qp_table.altc_table", FIELD_STRUCT },
	{ "mlx4_priv", "qp_table.rdmarc_table", FIELD_STRUCT },
	{ "mlx4_priv", "qp_table.cmpt_table", FIELD_STRUCT },
	[LAST_TABLE] = { "mlx4_priv", "mcg_table.table", FIELD_STRUCT },
	[AREA_COUNT] = { "mlx4_icm_table", "num_icm", FIELD_NUMBER },
	[AREAS] = { "mlx4_icm_table", "icm", FIELD_POINTER },
	[CHUNKS] = { "mlx4_icm", "chunk_list", FIELD_STRUCT },
	[CHUNK_LINK] = { "mlx4_icm_chunk", "list", FIELD_STRUCT },
	[BLOCK_COUNT] = { "mlx4_icm_chunk", "npages", FIELD_NUMBER },
	[COHERENT] = { "mlx4_icm_chunk", "coherent", FIELD_NUMBER },
	[SG] = { "mlx4_icm_chunk", "sg", FIELD_ARRAY },
	[BUFFERS] = { "mlx4_icm_chunk", "buf", FIELD_ARRAY },
	[SG_LENGTH] = { "scatterlist", "length", FIELD_NUMBER },
	[BUFFER_SIZE] = { "mlx4_icm_buf", "size", FIELD_NUMBER },
	[NEXT] = { "list_head", "next", FIELD_POINTER },
	[PREV] = { "list_head", "prev", FIELD_POINTER },
};

static uint64_t chunk_bytes(struct walk *walk, uint64_t chunk)
{
	bool coherent = walk_read(walk, chunk, COHERENT);
	int blocks = coherent ? BUFFERS : SG, length = coherent ? BUFFER_SIZE : SG_LENGTH;
	uint64_t count = walk_read(walk, chunk, BLOCK_COUNT), bytes = 0;

	walk_require(walk, count <= walk->fields[blocks].count,
		     "an ICM chunk claims %" PRIu64 " blocks", count);
	for (uint64_t i = 0; i < count && walk_ok(walk); i++) {
		uint64_t block = walk_item(walk, walk_member(walk, chunk, blocks), i, length);
		uint64_t size = walk_read(walk, block, length);

		walk_require(walk, size && size <= MAX_BLOCK && size % walk->page_size == 0,
			     "an ICM block claims %" PRIu64 " bytes", size);
		bytes += size;
	}
	return bytes;
}

static uint64_t area_bytes(struct walk *walk, uint64_t area)
{
	uint64_t head = walk_member(walk, area, CHUNKS), node = head, bytes = 0;

	while (area && (node = walk_list_next(walk, head, node, NEXT, PREV)))
		bytes += chunk_bytes(walk, walk_container(walk, node, CHUNK_LINK));
	return bytes;
}

static uint64_t table_bytes(struct walk *walk, uint64_t table)
{
	uint64_t count = walk_read(walk, table, AREA_COUNT), areas = walk_read(walk, table, AREAS);
	uint64_t bytes = 0;

	walk_require(walk, count <= MAX_AREAS, "an ICM table claims %" PRIu64 " areas", count);
	for (uint64_t i = 0; i < count && walk_ok(walk); i++)
		bytes += area_bytes(walk, walk_read_slot(walk, areas, i, AREAS));
	return bytes;
}

static void weigh(struct walk *walk, const struct rdma_handle *device, struct weight *weight)
{
	uint64_t priv =
		walk_container(walk, walk_follow(walk, device->driver_data, CORE), PRIV_CORE);
	uint64_t firmware;

	walk_require(walk, walk_read(walk, priv, PERSISTENT) == device->driver_data,
		     "the function's driver data is not mlx4_core's");
	firmware = walk_read(walk, priv, FIRMWARE_AREA);
	walk_require(walk, firmware, "it has no ICM of its own: a VF's is held by its PF");
	weight->bytes = area_bytes(walk, firmware);
	weight->bytes += area_bytes(walk, walk_read(walk, priv, AUX_AREA));
	for (int table = FIRST_TABLE; table <= LAST_TABLE; table++)
		weight->bytes += table_bytes(walk, walk_member(walk, priv, table));
}

const struct walker mlx4_walker = {
	RDMA_DRIVER_MLX4, "mlx4_core", paths, ARRAY_SIZE(paths), weigh,
};
