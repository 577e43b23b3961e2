// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/drivers.h"

#include "base/text.h"

static const struct driver_support *const drivers[] = {
	&bnxt_support, &efa_support,  &hfi1_support, &irdma_support,
	&mlx4_support, &mlx5_support, &qedr_support,
};

const struct nic_driver *nic_driver_named(const char *driver)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (is_one_of(driver, drivers[i]->traits.pci_drivers))
			return &drivers[i]->traits;
	return NULL;
}

const char *rdma_module_of(const char *name)
{
	/* Linux's other RDMA drivers that are modules apart from any Ethernet driver. */
	static const char unlisted[] =
		"bng_re erdma hns-roce-hw-v2 hns_roce_hw_v2 i40iw ib_mthca ib_qib "
		"ionic_rdma iw_cxgb4 mana_ib ocrdma rdma_rxe siw usnic_verbs vmw_pvrdma";

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		const struct nic_driver *nic = &drivers[i]->traits;

		if (is_one_of(name, nic->pci_drivers) || streq(name, nic->family) ||
		    streq(name, nic->rdma_module))
			return nic->rdma_module;
	}
	return is_one_of(name, unlisted) ? name : NULL;
}

void add_tie(struct collector *collector, struct function *function, enum evidence_id id,
	     enum verdict verdict, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);

	*array_push(collector->arena, &function->ties) =
		(struct tie){ id, verdict, arena_strdup(collector->arena, text) };
}

static void collect_driver(struct collector *collector, const struct driver_support *driver)
{
	bool first = true;

	array_for_each_pointer(function, &collector->machine->functions) {
		if (function->nic != &driver->traits)
			continue;
		if (first && driver->collect_module) {
			WITH_STAKES(collector, STAKES_NONE);
			driver->collect_module(collector);
		}
		collector->unseen = &function->use_unseen;
		if (driver->collect_function)
			driver->collect_function(collector, function);
		collector->unseen = NULL;
		first = false;
	}
}

void collect_driver_details(struct collector *collector)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		collect_driver(collector, drivers[i]);
}
