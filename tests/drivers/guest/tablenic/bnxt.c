// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <linux/etherdevice.h>

#include "tablenic.h"

/* The firmware interface, which bnxt.h takes for granted. */
#include <drivers/net/ethernet/broadcom/bnxt/bnxt_hsi.h>
/* The driver's own types. */
#include <drivers/net/ethernet/broadcom/bnxt/bnxt.h>

static void fill_area(struct pci_dev *pci, struct bnxt_ctx_pg_info *area, int pages)
{
	int tables = DIV_ROUND_UP(pages, MAX_CTX_PAGES);

	area->nr_pages = pages + damaged("count");
	area->ring_mem.page_size = damaged("size") ? 12345 : BNXT_PAGE_SIZE;
	area->ring_mem.nr_pages = tables > 1 ? tables : pages;
	area->ring_mem.pg_tbl = pages > 1 ? table_alloc(pci, 8) : NULL;
	if (tables == 1)
		return;
	area->ctx_pg_tbl = table_alloc(pci, MAX_CTX_PAGES * sizeof(area));
	for (int i = 0; i < tables; i++, pages -= MAX_CTX_PAGES) {
		area->ctx_pg_tbl[i] = table_alloc(pci, sizeof(*area));
		area->ctx_pg_tbl[i]->ring_mem.nr_pages = min_t(int, pages, MAX_CTX_PAGES);
	}
}

static void fill_context(struct pci_dev *pci, struct bnxt_ctx_mem_info *context)
{
	struct bnxt_ctx_pg_info *qps, *timers, *rings = table_alloc(pci, 2 * sizeof(*rings));

#ifdef BNXT_CTX_V2_MAX
	qps = context->ctx_arr[BNXT_CTX_QP].pg_info = table_alloc(pci, sizeof(*qps));
	timers = context->ctx_arr[BNXT_CTX_TIM].pg_info = table_alloc(pci, sizeof(*timers));
	context->ctx_arr[BNXT_CTX_FTQM].pg_info = rings;
	context->ctx_arr[BNXT_CTX_FTQM].instance_bmap = BIT(0) | BIT(3);
#else
	qps = &context->qp_mem;
	timers = &context->tim_mem;
	context->tqm_mem[0] = &rings[0];
	context->tqm_mem[1] = &rings[1];
#endif
	fill_area(pci, qps, 5000);
	fill_area(pci, timers, 1);
	fill_area(pci, &rings[0], 30);
	fill_area(pci, &rings[1], 40);
}

struct ib_device *lay_out_bnxt(struct pci_dev *pci)
{
	struct net_device *netdev = devm_alloc_etherdev(&pci->dev, sizeof(struct bnxt));
	struct bnxt *bnxt;

	if (!netdev)
		return NULL;
	bnxt = netdev_priv(netdev);
	bnxt->dev = damaged("owner") ? NULL : netdev;
	bnxt->ctx = table_alloc(pci, sizeof(*bnxt->ctx));
	fill_context(pci, bnxt->ctx);
	pci_set_drvdata(pci, netdev);
	return plain_rdma_device();
}
