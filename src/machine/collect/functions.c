// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/functions.h"

#include "base/parse.h"
#include "base/text.h"
#include "machine/collect/collector.h"
#include "machine/drivers/drivers.h"

bool is_aux_name(const char *name)
{
	const char *first = strchr(name, '.'), *last = strrchr(name, '.');
	uint64_t id;

	return first && first != name && first != last && !parse_u64(last + 1, &id);
}

bool is_rdma_aux_name(const char *name)
{
	static const char *const marks[] = { ".rdma.", ".rdma-rep.", ".roce.", ".iwarp.", ".ib." };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(name, marks[i]))
			return is_aux_name(name);
	return false;
}

bool is_subfunction_name(const char *name)
{
	return strstr(name, ".sf.") && is_aux_name(name);
}

struct function *collect_pci_function(struct collector *collector, const char *address)
{
	struct function *function = machine_add_function(collector->machine, address);

	if (!function->path) {
		function->pci = function->name;
		function->path = arena_printf(collector->arena, "/sys/bus/pci/devices/%s", address);
	}
	return function;
}

struct function *collect_subfunction(struct collector *collector, const struct function *parent,
				     const char *name)
{
	struct function *function = machine_add_function(collector->machine, name);

	if (!function->path) {
		function->kind = FUNCTION_SUB;
		function->parent_name = parent->name;
		function->path = arena_printf(collector->arena, "%s/%s", parent->path, name);
	}
	return function;
}

static struct function *function_in_path(struct collector *collector, char *path)
{
	const char *address = NULL, *subfunction = NULL;
	struct function *function;

	for (const char *name; (name = strsep(&path, "/"));) {
		if (is_pci_address(name)) {
			address = name;
			subfunction = NULL;
		} else if (is_subfunction_name(name)) {
			subfunction = name;
		}
	}
	if (!address)
		return NULL;
	function = collect_pci_function(collector, address);
	return subfunction ? collect_subfunction(collector, function, subfunction) : function;
}

/* A capture may hold a function's folder yet not the bus's link to it. */
static void prefer_readable_path(struct collector *collector, struct function *function,
				 const char *other_path)
{
	AUTO_LISTING struct listing entries = { 0 };

	if (!collector->machine->system.complete &&
	    collector_list(collector, &entries, "%s", function->path))
		function->path = arena_strdup(collector->arena, other_path);
}

struct function *function_above(struct collector *collector, const char *path)
{
	AUTO_FREE char *device_path = xasprintf("%s/device", path);
	AUTO_FREE char *target = NULL;
	AUTO_FREE char *device = NULL;
	struct function *function = NULL;
	bool is_parent;

	if (!collector_link(collector, &target, "%s", path))
		function = function_in_path(collector, target);
	if (collector->machine->system.complete && target)
		return function;
	if (collector_link(collector, &device, "%s", device_path))
		return function;
	is_parent = is_pci_address(last_component(device));
	function = function ?: function_in_path(collector, device);
	if (function && function->pci && is_parent)
		prefer_readable_path(collector, function, device_path);
	return function;
}

static void add_listed_drivers(struct collector *collector)
{
	AUTO_LISTING struct listing addresses = { 0 };

	collector_listing(collector, &addresses, "/sys/bus/pci/devices");
	array_for_each_pointer(address, &addresses) {
		AUTO_FREE char *driver = NULL;
		const struct nic_driver *nic;

		if (!is_pci_address(address) ||
		    collector_link(collector, &driver, "/sys/bus/pci/devices/%s/driver", address))
			continue;
		nic = nic_driver_named(last_component(driver));
		if (nic && nic->listed_without_rdma)
			collect_pci_function(collector, address);
	}
}

/* An unlisted driver shows that it can offer RDMA by its auxiliary device, bound or not. */
static void add_aux_parents(struct collector *collector)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "/sys/bus/auxiliary/devices");
	array_for_each_pointer(name, &names) {
		AUTO_FREE char *target = NULL;

		if ((is_rdma_aux_name(name) || is_subfunction_name(name)) &&
		    !collector_link(collector, &target, "/sys/bus/auxiliary/devices/%s", name))
			function_in_path(collector, target);
	}
}

void collect_functions(struct collector *collector)
{
	add_listed_drivers(collector);
	add_aux_parents(collector);
}
