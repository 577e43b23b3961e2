// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

#include "base/text.h"
#include "base/words.h"

#define DECLARE(name) extern const struct nic_driver name##_driver;
#define ADDRESS(name) &name##_driver,

FOR_EACH_DRIVER(DECLARE)

const struct nic_driver *const nic_drivers[] = { FOR_EACH_DRIVER(ADDRESS) NULL };

const struct nic_driver *nic_driver_named(const char *driver)
{
	for_each_nic_driver(nic)
		if (words_have(nic->pci_drivers, driver))
			return nic;
	return NULL;
}

const char *rdma_module_of(const char *name)
{
	for_each_nic_driver(nic)
		if (words_have(nic->pci_drivers, name) || streq(name, nic->family) ||
		    streq(name, nic->rdma_module))
			return nic->rdma_module;
	/* Linux's other RDMA drivers that are modules apart from any Ethernet driver. */
	return streq_any(name, "hns-roce-hw-v2", "i40iw", "ib_mthca", "ib_qib", "ocrdma",
			 "rdma_rxe", "siw", "usnic_verbs", "vmw_pvrdma") ?
		       name :
		       NULL;
}

static void add_properties(struct properties *all, const struct property *property)
{
	for (; property && property->key; property++)
		*array_push(NULL, all) = property;
}

const struct properties *all_properties(void)
{
	static struct properties all;

	if (!all.count) {
		add_properties(&all, common_properties);
		*array_push(NULL, &all) = &granted_qps_property;
		*array_push(NULL, &all) = &msix_entries_property;
		for_each_nic_driver(nic)
			add_properties(&all, nic->properties);
	}
	return &all;
}

struct kept_paths drivers_kept_paths(struct arena *arena)
{
	struct kept_paths kept = { 0 };

	for_each_nic_driver(nic)
		for (const struct kept_path *path = nic->redaction; path && path->pattern; path++)
			*array_push(arena, &kept) = *path;
	array_for_each_pointer(property, all_properties())
		if (property->file)
			array_push(arena, &kept)->pattern =
				arena_printf(arena, property->file, "*");
	return kept;
}
