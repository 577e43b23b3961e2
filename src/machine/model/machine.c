// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/machine.h"

#include <ctype.h>

#include "base/text.h"

struct machine *machine_new(void)
{
	return xcalloc(1, sizeof(struct machine));
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	map_release(&machine->functions_by_name);
	map_release(&machine->rdma_by_name);
	map_release(&machine->netdevs_by_name);
	map_release(&machine->processes_by_pid);
	arena_release(&machine->arena);
	free(machine);
}

struct function *machine_add_function(struct machine *machine, const char *name)
{
	struct function *function = map_get(&machine->functions_by_name, name);

	if (function)
		return function;
	function = arena_new(&machine->arena, struct function);
	function->name = arena_strdup(&machine->arena, name);
	*array_push(&machine->arena, &machine->functions) = function;
	map_put(&machine->functions_by_name, function->name, function);
	return function;
}

static struct function *find_by_address(const struct machine *machine, const char *device)
{
	/* lspci leaves out domain 0. */
	AUTO_FREE char *address =
		xasprintf("%s%s", strlen(device) == strlen("00:00.0") ? "0000:" : "", device);

	for (char *at = address; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return map_get(&machine->functions_by_name, address);
}

struct function *machine_find(const struct machine *machine, const char *device)
{
	struct function *function = map_get(&machine->functions_by_name, device);
	const struct rdma_device *rdma = map_get(&machine->rdma_by_name, device);

	if (function)
		return function;
	if (rdma)
		return rdma->function;
	array_for_each_pointer(moved, &machine->moved_devices)
		if (streq(moved->name, device))
			return moved->function;
	array_for_each_pointer(candidate, &machine->functions)
		array_for_each_pointer(netdev, &candidate->netdevs)
			if (streq(netdev->name, device))
				return candidate;
	return find_by_address(machine, device);
}

bool machine_shows(const struct machine *machine, const struct function *function)
{
	return !machine->has_selection || function->selected ||
	       (function->parent && function->parent->selected);
}

struct rdma_devices machine_rdma_devices(struct arena *arena, const struct machine *machine)
{
	struct rdma_devices all = { 0 };

	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			*array_push(arena, &all) = device;
	array_for_each_pointer(device, &machine->moved_devices)
		*array_push(arena, &all) = device;
	return all;
}

const char *share_name(enum share share)
{
	static const char *const names[SHARE_COUNT] = {
		[SHARE_FREE] = "free",
		[SHARE_PER_CPU_FREE] = "per_cpu_free",
		[SHARE_PROGRAMS] = "programs_and_cache",
		[SHARE_HUGE_PAGES] = "huge_pages",
		[SHARE_KERNEL] = "kernel",
		[SHARE_SECONDARY_TABLES] = "iommu_and_kvm_tables",
		[SHARE_COMPRESSED] = "compressed",
		[SHARE_GPU] = "gpu",
		[SHARE_BALLOON] = "balloon",
	};

	return names[share];
}

void account_for_each(const struct machine *machine,
		      void (*visit)(const char *name, uint64_t bytes, void *context), void *context)
{
	const struct system *system = &machine->system;
	struct fact nics = machine->totals.explained_bytes;

	/* An early saved report has what is unexplained, but no shares. */
	if (!system->unexplained_bytes.known || !system->shares[SHARE_FREE].known)
		return;
	for (enum share share = 0; share < SHARE_COUNT; share++)
		if (system->shares[share].known)
			visit(share_name(share), system->shares[share].value, context);
	if (nics.known)
		visit("nics", nics.value, context);
	visit("other", system->unexplained_bytes.value - nics.value, context);
}
