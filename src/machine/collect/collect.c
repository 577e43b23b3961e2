// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/collector.h"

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

static void collect_layout(struct collector *collector)
{
	collector->arena = &collector->machine->arena;
	collect_system(collector);
	collect_functions(collector);
	collect_parked(collector);
	collect_rdma_devices(collector);
	collect_function_details(collector);
	arrange_families(collector->machine);
}

static void collect_users(struct collector *collector)
{
	collect_storage_clients(collector);
	if (collector->machine->functions.count)
		collect_vdpa(collector);
	collect_netdevs(collector);
	collect_policy(collector);
	collect_rdma_users(collector);
	free(TAKE(collector->rdma_records));
}

struct machine *collect_listing_qps(struct host *host, enum queues queues)
{
	struct collector collector = { host, machine_new(), .lists_qps = queues == QUEUES_ANYWAY,
				       .skips_qps = queues == QUEUES_NEVER && host_is_live(host) };

	collect_layout(&collector);
	collect_driver_details(&collector);
	collect_users(&collector);
	collector.stakes = STAKES_NONE;
	collect_holdings(&collector, false);
	collect_driver_tables(&collector);
	collect_rings(&collector);
	collect_iommu_tables(&collector);
	collect_state(&collector);
	collect_iommu(&collector);
	collect_allowances(&collector);
	collect_capture(&collector);
	return collector.machine;
}

struct machine *collect(struct host *host)
{
	return collect_listing_qps(host, QUEUES_IF_SAFE);
}

struct machine *collect_owners(struct host *host, enum queues queues)
{
	struct collector collector = { host, machine_new(), .owners_only = true,
				       .lists_qps = queues == QUEUES_ANYWAY && host_is_live(host) };

	collect_layout(&collector);
	collect_netdev_names(&collector);
	collect_rdma_users(&collector);
	free(TAKE(collector.rdma_records));
	collect_holdings(&collector, queues != QUEUES_NEVER);
	return collector.machine;
}

struct machine *collect_use(struct host *host, const char *name)
{
	struct collector collector = { host, machine_new(), .use_only = true, .lists_qps = true };
	struct function *function;

	collect_layout(&collector);
	collect_driver_details(&collector);
	function = map_get(&collector.machine->functions_by_name, name);
	if (function)
		collect_hidden_uppers(&collector, function);
	collect_users(&collector);
	return collector.machine;
}

void collect_recheck(struct host *host, struct machine *machine, struct function *function,
		     bool with_rdma)
{
	struct collector collector = { host, machine, &machine->arena, .lists_qps = true };

	/* Slowest first: a router has many routes. */
	recheck_network(&collector);
	array_for_each_pointer(device, &function->rdma_devices)
		if (with_rdma)
			recheck_rdma(&collector, device);
	recheck_carriers(&collector, function);
}

struct machine *collect_settings(struct host *host, const char *pci)
{
	struct machine *machine = machine_new();
	struct collector collector = { host, machine, &machine->arena, .use_only = true };
	struct function *function = collect_pci_function(&collector, pci);

	machine->system.live = host_is_live(host);
	function->driver = collector_link_name(&collector, "%s/driver", function->path);
	collect_rdma_names(&collector, function);
	collect_own_netdevs(&collector, function);
	return machine;
}

struct machine *collect_system_alone(struct host *host)
{
	struct machine *machine = machine_new();

	collect_system(&(struct collector){ host, machine, &machine->arena });
	return machine;
}

struct machine *collect_figures(struct host *host)
{
	struct collector collector = { host, machine_new(), .figures_only = true };

	collect_layout(&collector);
	collect_driver_details(&collector);
	collect_driver_tables(&collector);
	collect_rdma_counts(&collector);
	return collector.machine;
}
