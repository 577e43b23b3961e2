// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A driver for the first of QEMU's pci-testdev that maps memory in every usual way, and notes each
 * frame without asking the IOMMU. It is never unloaded.
 *
 * Reading /dev/noted gives a byte for each frame: 1 if it stays mapped, 2 if it comes and goes
 * while `churn` is set, 3 if a process ever pinned it. Writing an address and a length pins and
 * maps that buffer until the file is closed.
 */
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#define PAGES(mib) ((ulong)(mib) << (20 - PAGE_SHIFT))
#define CHURNED_PAGES PAGES(8)
#define JUNK_PAGES 16

enum {
	STAYS = 1,
	COMES_AND_GOES = 2,
	WAS_PINNED = 3,
};

static bool churn;
static ulong rounds, node_bytes[2];
module_param(churn, bool, 0644);
module_param(rounds, ulong, 0444);
module_param_array(node_bytes, ulong, NULL, 0444);

static struct device *device;
static u8 *notes;
static ulong frames;

struct region {
	struct region *next;
	struct page **pages;
	ulong count;
	struct sg_table table;
};

static void note(struct page *page, ulong count)
{
	for (ulong pfn = page_to_pfn(page); count--; pfn++) {
		if (!notes[pfn] && pfn_to_nid(pfn) < ARRAY_SIZE(node_bytes))
			node_bytes[pfn_to_nid(pfn)] += PAGE_SIZE;
		notes[pfn] = STAYS;
	}
}

static void map(struct page *page, ulong offset, ulong size, enum dma_data_direction direction)
{
	WARN_ON(dma_mapping_error(device, dma_map_page(device, page, offset, size, direction)));
	note(page, DIV_ROUND_UP(offset + size, PAGE_SIZE));
}

static void map_all(struct pci_dev *pci)
{
	int last_node = num_online_nodes() - 1;
	dma_addr_t bus;

	for (int i = 0; i < 3; i++) {
		char *start = dma_alloc_coherent(device, SZ_1M, &bus, GFP_KERNEL);

		for (char *at = start; at < start + SZ_1M; at += PAGE_SIZE)
			note(is_vmalloc_addr(at) ? vmalloc_to_page(at) : virt_to_page(at), 1);
	}
	for (ulong i = 0; i < PAGES(4); i++) {
		struct page *page = alloc_pages_node(i % 4 ? 0 : last_node, GFP_KERNEL, 0);

		map(page, 0, PAGE_SIZE, DMA_FROM_DEVICE);
		if (i % 8 == 0)
			map(page, 64, 64, DMA_TO_DEVICE);
	}
	map(alloc_pages(GFP_KERNEL, get_order(SZ_2M)), 0, SZ_2M, DMA_BIDIRECTIONAL);
	map(alloc_pages(GFP_KERNEL | __GFP_COMP, get_order(SZ_2M)), 0, SZ_2M, DMA_BIDIRECTIONAL);
	map(alloc_pages(GFP_KERNEL | __GFP_COMP, get_order(SZ_2M)), 0, SZ_1M, DMA_BIDIRECTIONAL);
	for (int i = 0; i < 32; i++) {
		void *object = kmalloc(SZ_2K, GFP_KERNEL);

		map(virt_to_page(object), offset_in_page(object), SZ_2K, DMA_FROM_DEVICE);
	}
	/* Neither is the driver's memory. */
	dma_map_resource(device, pci_resource_start(pci, 0) & PAGE_MASK, PAGE_SIZE,
			 DMA_BIDIRECTIONAL, 0);
	dma_map_page(device, ZERO_PAGE(0), 0, PAGE_SIZE, DMA_TO_DEVICE);
}

/* Unmapping frees tables, and whatever page comes next is filled with entries that look real. */
static void churn_once(struct sg_table *table)
{
	ulong junk[JUNK_PAGES];

	if (!dma_map_sgtable(device, table, DMA_BIDIRECTIONAL, 0)) {
		usleep_range(500, 3000);
		dma_unmap_sgtable(device, table, DMA_BIDIRECTIONAL, 0);
	}
	for (int i = 0; i < JUNK_PAGES; i++) {
		junk[i] = __get_free_page(GFP_KERNEL);
		memset64((u64 *)junk[i], virt_to_phys((void *)junk[i]) | 3, PAGE_SIZE / 8);
	}
	usleep_range(500, 3000);
	for (int i = 0; i < JUNK_PAGES; i++)
		free_page(junk[i]);
	rounds++;
}

static int churner(void *unused)
{
	static struct page *pages[CHURNED_PAGES];
	struct sg_table table;

	for (ulong i = 0; i < CHURNED_PAGES; i++) {
		pages[i] = alloc_page(GFP_KERNEL);
		notes[page_to_pfn(pages[i])] = COMES_AND_GOES;
	}
	if (sg_alloc_table_from_pages(&table, pages, CHURNED_PAGES, 0, CHURNED_PAGES << PAGE_SHIFT,
				      GFP_KERNEL))
		return 0;
	for (;;) {
		if (READ_ONCE(churn))
			churn_once(&table);
		else
			schedule_timeout_interruptible(HZ / 10);
	}
}

static int noted_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return 0;
}

static ssize_t noted_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
	return simple_read_from_buffer(to, size, at, notes, frames);
}

static ssize_t noted_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	struct region *region;
	ulong range[2];

	if (size != sizeof(range) || copy_from_user(range, from, size))
		return -EINVAL;
	region = kzalloc(sizeof(*region), GFP_KERNEL);
	region->count = range[1] >> PAGE_SHIFT;
	region->pages = kvcalloc(region->count, sizeof(*region->pages), GFP_KERNEL);
	if (pin_user_pages_fast(range[0], region->count, FOLL_WRITE | FOLL_LONGTERM,
				region->pages) != region->count)
		return -EFAULT;
	for (ulong i = 0; i < region->count; i++)
		notes[page_to_pfn(region->pages[i])] = WAS_PINNED;
	if (sg_alloc_table_from_pages(&region->table, region->pages, region->count, 0, range[1],
				      GFP_KERNEL) ||
	    dma_map_sgtable(device, &region->table, DMA_BIDIRECTIONAL, 0))
		return -ENOMEM;
	region->next = file->private_data;
	file->private_data = region;
	return size;
}

static int noted_release(struct inode *inode, struct file *file)
{
	for (struct region *region = file->private_data, *next; region; region = next) {
		next = region->next;
		dma_unmap_sgtable(device, &region->table, DMA_BIDIRECTIONAL, 0);
		unpin_user_pages(region->pages, region->count);
		sg_free_table(&region->table);
		kvfree(region->pages);
		kfree(region);
	}
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = noted_open,
	.read = noted_read,
	.write = noted_write,
	.release = noted_release,
};

static struct miscdevice node = { MISC_DYNAMIC_MINOR, "noted", &operations };

static int probe(struct pci_dev *pci, const struct pci_device_id *id)
{
	if (device)
		return -ENODEV;
	device = &pci->dev;
	frames = node_end_pfn(num_online_nodes() - 1);
	notes = vzalloc(frames);
	if (pci_enable_device(pci) || dma_set_mask_and_coherent(device, DMA_BIT_MASK(64)))
		return -EIO;
	map_all(pci);
	kthread_run(churner, NULL, "churner");
	return misc_register(&node);
}

static const struct pci_device_id ids[] = { { PCI_DEVICE(0x1b36, 0x0005) }, {} };

static struct pci_driver noted = {
	.name = "noted",
	.id_table = ids,
	.probe = probe,
	.driver.suppress_bind_attrs = true,
};
builtin_pci_driver(noted);

MODULE_DESCRIPTION("Notes each frame that it maps");
MODULE_LICENSE("Dual BSD/GPL");
