// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is the answer to every query, on a machine with one RDMA device and its netdev. */
#include "fuzz.h"
#include "host/capture/tree.h"
#include "who/who.h"

#define FUNCTION "sys/bus/pci/devices/0000:01:00.0"

static void list_owners(struct host *host)
{
	struct machine *machine = collect_owners(host, QUEUES_IF_SAFE);
	AUTO_FREE char *text = NULL;
	size_t size = 0;
	FILE *out = must_exist(open_memstream(&text, &size));

	collect_pinned_pages(host, machine);
	for (enum owner_key by = BY_PROCESS; by <= BY_DEVICE; by++) {
		struct who who = { .machine = machine, .by = by };
		struct who_style style = { 0 };
		struct error error;

		who.owners = rdma_owners_by(&who.arena, machine, by, who.only_uid);
		who_add_notes(&who);
		require(!who_choose_columns(&style, by, NULL, &error));
		who_fit_columns(&style, &who);
		render_who(out, &who, &style);
		json_print(out, who_json(&who));
		arena_release(&who.arena);
	}
	require(!fclose(out) && !memchr(text, '\033', size));
	machine_free(machine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const queries[] = {
		"system",      "rdma",		"net",		 "holders",
		"no-cable",    "driver-tables", "page-pools",	 "iommu-tables/0000:01:00.0",
		"rdma-owners", "rdma-queues",	"context-files", "pinned-pages"
	};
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
	memory_add_file(store, "proc/7/cgroup", (const char *)data, size);
	memory_add_file(store, "proc/7/status", (const char *)data, size);
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		AUTO_FREE char *path = xasprintf("queries/%s", queries[i]);

		memory_add_file(store, path, (const char *)data, size);
	}
	host = host_new(tree_at(store, "."), false);
	exercise(host);
	list_owners(host);
	return 0;
}
