// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "collect/collect.h"

#include "base/text.h"

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;
	const struct function *top_a = a->parent ?: a, *top_b = b->parent ?: b;

	if (top_a != top_b) {
		a = top_a;
		b = top_b;
	} else if (!a->parent || !b->parent) {
		return !!a->parent - !!b->parent;
	}
	if (!a->pci != !b->pci)
		return a->pci ? -1 : 1;
	/* Addresses are hexadecimal, which a natural sort gets wrong. */
	return a->pci ? strcmp(a->name, b->name) : compare_names(&a->name, &b->name);
}

static void arrange_families(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		struct function *parent =
			map_get(&machine->functions_by_name, function->parent_name);

		/* One level only, which also keeps a capture's links from making a loop. */
		if (parent && !parent->parent_name)
			function->parent = parent;
	}
	array_sort(&machine->functions, compare_functions);
	array_for_each_pointer(function, &machine->functions)
		if (function->parent)
			*array_push(&machine->arena, &function->parent->children) = function;
}

struct machine *collect(struct host *host)
{
	struct machine *machine = machine_new();
	struct collector collector = { host, machine, &machine->arena };

	collect_system(&collector);
	collect_functions(&collector);
	collect_parked(&collector);
	collect_rdma_devices(&collector);
	collect_function_details(&collector);
	arrange_families(machine);
	collect_netdevs(&collector);
	collect_rdma_users(&collector);
	collect_storage_clients(&collector);
	/* The later steps read debugfs and our own state, and give their own reasons. */
	machine->system.folder_unseen = collector.folder_unseen;
	collect_driver_details(&collector);
	collect_driver_tables(&collector);
	collect_state(&collector);
	collect_iommu(&collector);
	free(collector.rdma_records);
	return machine;
}

struct machine *collect_figures(struct host *host)
{
	struct machine *machine = machine_new();
	struct collector collector = { host, machine, &machine->arena, .figures_only = true };

	collect_system(&collector);
	collect_functions(&collector);
	collect_parked(&collector);
	collect_rdma_devices(&collector);
	collect_function_details(&collector);
	arrange_families(machine);
	collect_driver_details(&collector);
	collect_driver_tables(&collector);
	return machine;
}
