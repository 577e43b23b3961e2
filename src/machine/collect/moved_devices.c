// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * RDMA devices that were moved into other network namespaces, as into pods. Of such a device, sysfs
 * still shows the verbs file.
 */
#include "base/text.h"
#include "machine/collect/functions.h"

#define VERBS_FILES "/sys/class/infiniband_verbs"

/* A software device has none, and gets one that is named after its file. */
static struct function *function_of_file(struct collector *collector, const char *file)
{
	AUTO_FREE char *path = xasprintf(VERBS_FILES "/%s", file);
	struct function *function = function_above(collector, path);

	if (function)
		return function;
	function = machine_add_function(collector->machine, file);
	function->kind = FUNCTION_NOT_PCI;
	return function;
}

bool is_of_a_namesake(struct collector *collector, const struct rdma_device *device,
		      const char *folder, const char *file)
{
	WITH_STAKES(collector, STAKES_NONE);
	AUTO_FREE char *path = xasprintf("%s/%s", folder, file);
	const struct function *theirs, *ours;
	const char *number;

	if (!collector->machine->system.rdma_exclusive)
		return false;
	/* Netlink's word, which holds for a software device too. */
	if (device->verbs_number && streq(folder, VERBS_FILES)) {
		number = collector_text(collector, "%s/dev", path);
		return number && !streq(number, device->verbs_number);
	}
	theirs = function_above(collector, path);
	ours = device->function ?: function_above(collector, device->path);
	return theirs && ours && theirs != ours;
}

static void add_if_moved(struct collector *collector, const char *file)
{
	struct machine *machine = collector->machine;
	const char *name = collector_text(collector, VERBS_FILES "/%s/ibdev", file);
	const char *number = collector_text(collector, VERBS_FILES "/%s/dev", file);
	const struct rdma_device *namesake = map_get(&machine->rdma_by_name, name);
	struct rdma_device *device;

	if (!name || !number ||
	    (namesake && !is_of_a_namesake(collector, namesake, VERBS_FILES, file)))
		return;
	device = arena_new(collector->arena, struct rdma_device);
	device->function = function_of_file(collector, file);
	device->function->rdma_hidden = true;
	device->name = arena_printf(collector->arena, "%s@%s", name, device->function->name);
	device->name_abroad = name;
	device->verbs_number = number;
	*array_push(collector->arena, &machine->moved_devices) = device;
}

void collect_moved_devices(struct collector *collector)
{
	WITH_STAKES(collector, STAKES_NONE);
	AUTO_LISTING struct listing files = { 0 };

	if (collector->machine->system.rdma_exclusive)
		collector_listing(collector, &files, VERBS_FILES);
	array_for_each_pointer(file, &files)
		if (starts_with(file, "uverbs"))
			add_if_moved(collector, file);
}
