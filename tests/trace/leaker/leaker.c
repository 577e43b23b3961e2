// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Leaves exactly 3 MiB behind when it loads, by ways that are easy to miscount. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

enum {
	SPLIT_ORDER = 10,
	SLOTS = 512,
};

static struct page *slots[SLOTS];

/* 2 MiB: half of a block that was split. */
static noinline int keep_half_a_block(void)
{
	struct page *block = alloc_pages(GFP_KERNEL, SPLIT_ORDER);

	if (!block)
		return -ENOMEM;
	split_page(block, SPLIT_ORDER);
	for (int i = 0; i < 1 << SPLIT_ORDER; i += 2)
		__free_page(block + i);
	return 0;
}

/* 1 MiB: the bulk allocator fills the gaps between pages that are not new. */
static noinline void fill_gaps(void)
{
	for (int i = 0; i < SLOTS; i += 2)
		slots[i] = ZERO_PAGE(0) + i;
	while (alloc_pages_bulk_array(GFP_KERNEL, SLOTS, slots) < SLOTS)
		cond_resched();
}

static int __init leaker_init(void)
{
	vfree(vmalloc(SZ_4M));
	fill_gaps();
	return keep_half_a_block();
}

static void __exit leaker_exit(void)
{
}

module_init(leaker_init);
module_exit(leaker_exit);
MODULE_DESCRIPTION("Leaks a known number of pages");
MODULE_LICENSE("Dual BSD/GPL");
