// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <drivers/infiniband/hw/irdma/main.h>
#include <linux/module.h>

#include "tablenic.h"

#define SEGMENTS 1024

static unsigned int direct = 100;
module_param(direct, uint, 0644);

static void add_direct(struct irdma_hmc_sd_entry *segment, bool valid)
{
	segment->entry_type = IRDMA_SD_TYPE_DIRECT;
	segment->u.bp.addr.size = IRDMA_HMC_DIRECT_BP_SIZE;
	segment->valid = valid;
}

/* Every page keeps a size, as freed ones do, and only each `step`th is valid. */
static void add_paged(struct pci_dev *pci, struct irdma_hmc_sd_entry *segment, int step)
{
	struct irdma_hmc_pd_entry *pages =
		table_alloc(pci, IRDMA_HMC_PD_CNT_IN_SD * sizeof(*pages));

	for (int i = 0; i < IRDMA_HMC_PD_CNT_IN_SD; i++) {
		pages[i].bp.addr.size = IRDMA_HMC_PAGED_BP_SIZE;
		pages[i].rsrc_pg = i % 3;
		pages[i].valid = i % step == 0;
	}
	segment->entry_type = IRDMA_SD_TYPE_PAGED;
	segment->u.pd_table.pd_page_addr.size = IRDMA_HMC_PAGED_BP_SIZE;
	segment->u.pd_table.pd_entry = pages;
	segment->valid = true;
}

struct ib_device *lay_out_irdma(struct pci_dev *pci)
{
	struct irdma_hmc_sd_entry *segments = table_alloc(pci, (SEGMENTS + 1) * sizeof(*segments));
	struct irdma_pci_f *rf = table_alloc(pci, sizeof(*rf));
	struct irdma_device *device = ib_alloc_device(irdma_device, ibdev);
	struct irdma_hmc_info *hmc = &rf->hw.hmc;

	if (!device)
		return NULL;
	device->rf = rf;
	rf->sc_dev.hmc_info = hmc;
	hmc->hmc_obj = table_alloc(pci, IRDMA_HMC_IW_MAX * sizeof(*hmc->hmc_obj));
	hmc->hmc_obj[IRDMA_HMC_IW_QP].max_cnt = 65536;
	hmc->hmc_obj[IRDMA_HMC_IW_QP].cnt = 16384;
	hmc->hmc_obj[IRDMA_HMC_IW_CQ].cnt = 32768;
	hmc->sd_table.sd_cnt = SEGMENTS;
	hmc->sd_table.sd_entry = segments;

	for (int i = 0; i < SEGMENTS - 2; i++)
		add_direct(&segments[i], i < direct);
	add_paged(pci, &segments[SEGMENTS - 2], 1);
	add_paged(pci, &segments[SEGMENTS - 1], 4);
	/* Beyond the count, so not to be read. */
	add_direct(&segments[SEGMENTS], true);

	if (damaged("pointer"))
		segments[SEGMENTS - 1].u.pd_table.pd_entry = LIST_POISON1;
	if (damaged("size"))
		segments[7].u.bp.addr.size = 12345;
	if (damaged("count"))
		hmc->sd_table.sd_cnt = U32_MAX;
	return &device->ibdev;
}
