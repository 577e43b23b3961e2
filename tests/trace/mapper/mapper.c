// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Maps lists for 0000:00:0b.0 as ib_umem_get() does for a user's memory region. Writing
 * "PAGES COUNT ADDRESS_BITS" to the parameter `run` maps and unmaps COUNT times.
 */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/sizes.h>

static ulong elapsed_ns;
module_param(elapsed_ns, ulong, 0444);

static noinline void map_region(struct device *device, struct sg_table *table, uint count)
{
	u64 start = ktime_get_ns();

	while (count--) {
		if (!dma_map_sgtable(device, table, DMA_BIDIRECTIONAL, 0))
			dma_unmap_sgtable(device, table, DMA_BIDIRECTIONAL, 0);
		cond_resched();
	}
	elapsed_ns = ktime_get_ns() - start;
}

static int run(const char *text, const struct kernel_param *parameter)
{
	struct scatterlist *entry;
	struct sg_table table;
	uint pages, count, bits, i;
	struct pci_dev *pci;

	if (sscanf(text, "%u %u %u", &pages, &count, &bits) != 3 ||
	    sg_alloc_table(&table, pages, GFP_KERNEL))
		return -EINVAL;
	for_each_sgtable_sg(&table, entry, i) sg_set_page(entry, ZERO_PAGE(0), PAGE_SIZE, 0);
	pci = pci_get_domain_bus_and_slot(0, 0, PCI_DEVFN(0xb, 0));
	pci->dma_mask = DMA_BIT_MASK(bits);
	dma_set_max_seg_size(&pci->dev, SZ_2G);
	map_region(&pci->dev, &table, count);
	pci_dev_put(pci);
	sg_free_table(&table);
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("Maps scatter lists on request");
MODULE_LICENSE("Dual BSD/GPL");
