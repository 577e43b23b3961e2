// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An irdma of some other version, whose BTF lacks the walker's path. */
#include <linux/module.h>

struct irdma_device {
	struct {
		long nothing;
	} ibdev;
	void *function;
} irdma_only_device;

MODULE_DESCRIPTION("An irdma with other types, for rdmacost's tests");
MODULE_LICENSE("Dual BSD/GPL");
