// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is the answer to every query, on a machine with one RDMA device and its netdev. */
#include "fuzz.h"
#include "host/capture/tree.h"

#define FUNCTION "sys/bus/pci/devices/0000:01:00.0"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const queries[] = { "system",     "rdma",
					       "net",	     "holders",
					       "no-cable",   "driver-tables",
					       "page-pools", "iommu-tables/0000:01:00.0" };
	struct backend *store = memory_store();
	AUTO_HOST struct host *host = NULL;

	memory_add_link(store, FUNCTION "/driver", "mlx5_core");
	memory_add_folder(store, FUNCTION "/infiniband/mlx5_0");
	memory_add_file(store, FUNCTION "/net/eth0/flags", "0x1", 3);
	memory_add_file(store, FUNCTION "/iommu_group/type", "DMA", 3);
	memory_add_file(store, FUNCTION "/net/eth0/ifindex", "2", 1);
	memory_add_file(store, FUNCTION "/net/eth0/carrier", "0", 1);
	memory_add_file(store, "sys/class/infiniband_verbs/uverbs0/ibdev", "mlx5_0", 6);
	memory_add_file(store, "sys/class/infiniband_verbs/uverbs0/dev", "231:192", 7);
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		AUTO_FREE char *path = xasprintf("queries/%s", queries[i]);

		memory_add_file(store, path, (const char *)data, size);
	}
	host = host_new(tree_at(store, "."), false);
	exercise(host);
	return 0;
}
