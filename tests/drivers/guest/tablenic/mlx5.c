// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <linux/mlx5/driver.h>
#include <linux/module.h>

#include "tablenic.h"

/* After the kernel's headers: it is cut out of a C file. */
#include <fw_page.h>

#define HOST_PAGES 3000
#define PARTLY_FREE 1500

/* In a host page. With 16 the tables are as on a kernel with 64 KiB pages. */
static unsigned int slots = 1;
module_param(slots, uint, 0644);

static void damage_list(struct mlx5_priv *priv, struct fw_page *pages)
{
	if (damaged("loop"))
		pages[900].list.next = &pages[100].list;
	if (damaged("pointer"))
		pages[900].list.next = LIST_POISON1;
	if (damaged("size"))
		pages[900].free_count = 17;
	if (damaged("count"))
		priv->fw_pages++;
}

struct ib_device *lay_out_mlx5(struct pci_dev *pci)
{
	struct mlx5_core_dev *core = table_alloc(pci, sizeof(*core));
	struct fw_page *pages = table_alloc(pci, PARTLY_FREE * sizeof(*pages));

	core->device = damaged("owner") ? NULL : &pci->dev;
	core->priv.fw_pages = HOST_PAGES * slots;
	INIT_LIST_HEAD(&core->priv.free_list);
	for (int i = 0; slots > 1 && i < PARTLY_FREE; i++) {
		pages[i].free_count = 1 + i % (slots - 1);
		pages[i].bitmask = BIT(pages[i].free_count) - 1;
		list_add_tail(&pages[i].list, &core->priv.free_list);
		core->priv.fw_pages -= pages[i].free_count;
	}
	damage_list(&core->priv, pages);
	pci_set_drvdata(pci, core);
	return plain_rdma_device();
}
