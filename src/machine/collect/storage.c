// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mounts, NVMe controllers and SRP targets that run over RDMA. */
#include "base/text.h"
#include "base/words.h"
#include "host/mounts.h"
#include "machine/collect/collector.h"

static void read_mounts(struct collector *collector)
{
	AUTO_FREE char *mounts = NULL;
	struct rdma_mount mount;

	collector_read(collector, &mounts, "/proc/mounts");
	/* NFS and BeeGFS drop an idle connection, and make it again at the next access. */
	for_each_line(line, mounts)
		if (rdma_mount_parse(line, &mount))
			array_push(collector->arena, &collector->machine->storage_clients)->text =
				arena_printf(collector->arena, "the %s mount %s", mount.type,
					     mount.point);
}

static void read_nvme_controllers(struct collector *collector)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "/sys/class/nvme");
	array_for_each_pointer(name, &names) {
		const char *state;

		if (!streq(collector_text(collector, "/sys/class/nvme/%s/transport", name), "rdma"))
			continue;
		state = collector_text(collector, "/sys/class/nvme/%s/state", name);
		*array_push(collector->arena, &collector->machine->storage_clients) =
			(struct storage_client){
				arena_printf(collector->arena, "the NVMe controller %s (%s)", name,
					     state ?: "state unknown"),
				streq(state, "live"),
			};
	}
}

/* It listens through ib_cm, which netlink does not list. */
static void read_srp_targets(struct collector *collector)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "/sys/kernel/config/target/srpt");
	array_for_each_pointer(name, &names) {
		if (streq_any(name, "discovery_auth", "version"))
			continue;
		array_push(collector->arena, &collector->machine->storage_clients)->text =
			"an SRP target";
		return;
	}
}

void collect_storage_clients(struct collector *collector)
{
	if (!collector->machine->rdma_by_name.count)
		return;
	read_mounts(collector);
	read_nvme_controllers(collector);
	read_srp_targets(collector);
}
