// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Stands in for page_owner's debugfs files, which Debian's kernels lack, and counts their use. */
#include <linux/debugfs.h>
#include <linux/module.h>

static unsigned int opens, reads;
module_param(opens, uint, 0444);
module_param(reads, uint, 0444);

static int stacks_open(struct inode *inode, struct file *file)
{
	opens++;
	return 0;
}

static ssize_t stacks_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	reads++;
	return 0;
}

/* Like the real one: a record a read, and an error if there is no room for it. */
static ssize_t owner_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	static const char record[] = "Page allocated via order 1, mask 0xcc0(GFP_KERNEL)\nPFN 0x1\n"
				     " give_pages+0x15e/0x740 [mlx5_core]\n\n";

	if (size < PAGE_SIZE)
		return -ENOMEM;
	if ((*position)++ >= 1000)
		return 0;
	return copy_to_user(to, record, strlen(record)) ? -EFAULT : strlen(record);
}

static const struct file_operations stacks_ops = { .open = stacks_open, .read = stacks_read };
static const struct file_operations owner_ops = { .read = owner_read };

static int __init stacksfs_init(void)
{
	debugfs_create_file("page_owner", 0400, NULL, NULL, &owner_ops);
	debugfs_create_file("show_stacks", 0400, debugfs_create_dir("page_owner_stacks", NULL),
			    NULL, &stacks_ops);
	return 0;
}
module_init(stacksfs_init);

MODULE_DESCRIPTION("page_owner's files, for rdmacost's tests");
MODULE_LICENSE("Dual BSD/GPL");
