// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "collect/drivers/drivers.h"

static void collect_module(struct collector *collector)
{
	AUTO_LISTING struct listing parameters = { 0 };

	read_listing(collector, &parameters, "/sys/module/irdma/parameters");
	collector->machine->system.irdma_has_limits_sel = listing_has(&parameters, "limits_sel");
}

const struct driver_support irdma_support = {
	.traits = {
		.family = "irdma",
		.pci_drivers = "i40e ice idpf",
		.rdma_module = "irdma",
		.unknown_memory = "irdma has no counter for its context tables",
	},
	.collect_module = collect_module,
};
