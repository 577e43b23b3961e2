// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * RDMA devices that were moved into other network namespaces, as into pods. Of such a device, sysfs
 * still shows the verbs file.
 */
#include "base/text.h"
#include "machine/collect/functions.h"

#define VERBS_FILES "/sys/class/infiniband_verbs"

static struct function *function_of_file(struct collector *collector, const char *file)
{
	AUTO_FREE char *path = xasprintf(VERBS_FILES "/%s", file);
	struct function *function = function_above(collector, path);

	if (function)
		return function;
	function = arena_new(collector->arena, struct function);
	function->name = arena_strdup(collector->arena, file);
	function->kind = FUNCTION_NOT_PCI;
	function->resident_bytes = fact_unknown("the device is on no PCI function");
	return function;
}

static void add_if_moved(struct collector *collector, const char *file)
{
	struct machine *machine = collector->machine;
	const char *name = collector_text(collector, VERBS_FILES "/%s/ibdev", file);
	const char *number = collector_text(collector, VERBS_FILES "/%s/dev", file);
	const struct rdma_device *namesake = map_get(&machine->rdma_by_name, name);
	struct rdma_device *device;

	if (!name || !number || (namesake && streq(namesake->verbs_number, number)))
		return;
	device = arena_new(collector->arena, struct rdma_device);
	device->function = function_of_file(collector, file);
	device->name = arena_printf(collector->arena, "%s@%s", name, device->function->name);
	device->verbs_number = number;
	*array_push(collector->arena, &machine->moved_devices) = device;
}

static void for_each_file(struct collector *collector,
			  void (*visit)(struct collector *collector, const char *file))
{
	WITH_STAKES(collector, STAKES_NONE);
	AUTO_LISTING struct listing files = { 0 };

	if (collector->machine->system.rdma_exclusive)
		collector_listing(collector, &files, VERBS_FILES);
	array_for_each_pointer(file, &files)
		if (starts_with(file, "uverbs"))
			visit(collector, file);
}

static void add_function(struct collector *collector, const char *file)
{
	function_of_file(collector, file);
}

void collect_moved_functions(struct collector *collector)
{
	for_each_file(collector, add_function);
}

void collect_moved_devices(struct collector *collector)
{
	for_each_file(collector, add_if_moved);
}
