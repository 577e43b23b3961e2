// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <drivers/net/ethernet/mellanox/mlx4/mlx4.h>

#include "tablenic.h"

/* It needs the types of mlx4.h. */
#include <drivers/net/ethernet/mellanox/mlx4/icm.h>

static struct mlx4_icm *new_area(struct pci_dev *pci, int blocks, size_t size, bool coherent)
{
	struct mlx4_icm *area = table_alloc(pci, sizeof(*area));
	struct mlx4_icm_chunk *chunk = NULL;

	INIT_LIST_HEAD(&area->chunk_list);
	while (blocks--) {
		if (!chunk || chunk->npages == MLX4_ICM_CHUNK_LEN) {
			chunk = table_alloc(pci, sizeof(*chunk));
			chunk->coherent = coherent;
			list_add_tail(&chunk->list, &area->chunk_list);
		}
		if (coherent)
			chunk->buf[chunk->npages++].size = size;
		else
			chunk->sg[chunk->npages++].length = size;
	}
	if (damaged("loop"))
		chunk->list.next = &chunk->list;
	if (damaged("count"))
		chunk->npages = 1000;
	return area;
}

struct ib_device *lay_out_mlx4(struct pci_dev *pci)
{
	struct mlx4_dev_persistent *persistent = table_alloc(pci, sizeof(*persistent));
	struct mlx4_priv *priv = table_alloc(pci, sizeof(*priv));
	struct mlx4_icm_table *tables[] = {
		&priv->mr_table.mtt_table,  &priv->mr_table.dmpt_table,
		&priv->cq_table.table,	    &priv->cq_table.cmpt_table,
		&priv->eq_table.table,	    &priv->eq_table.cmpt_table,
		&priv->srq_table.table,	    &priv->srq_table.cmpt_table,
		&priv->qp_table.qp_table,   &priv->qp_table.auxc_table,
		&priv->qp_table.altc_table, &priv->qp_table.cmpt_table,
		&priv->mcg_table.table,	    &priv->qp_table.rdmarc_table,
	};

	persistent->dev = &priv->dev;
	priv->dev.persist = damaged("owner") ? NULL : persistent;
	priv->fw.fw_icm = new_area(pci, 96, SZ_256K, false);
	priv->fw.aux_icm = new_area(pci, 10, SZ_4K, false);
	/* Table N has N + 1 areas of 256 KiB, with a gap before each. */
	for (int i = 0; i < ARRAY_SIZE(tables); i++) {
		tables[i]->num_icm = 2 * (i + 1);
		tables[i]->icm = table_alloc(pci, tables[i]->num_icm * sizeof(*tables[i]->icm));
		for (int j = 1; j < tables[i]->num_icm; j += 2)
			tables[i]->icm[j] = new_area(pci, 8, SZ_32K, i % 2);
	}
	pci_set_drvdata(pci, persistent);
	return plain_rdma_device();
}
