// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/weigh.h"

#include <errno.h>
#include <fcntl.h>

#include "base/alloc.h"

enum {
	CORE_KOBJECT,
	CORE_OWNER,
	DRIVER_ID,
	PARENT,
	DRIVER_DATA,
};

static const struct path device_paths[] = {
	/* Each network namespace has its own ib_core_device for the one ib_device. */
	[CORE_KOBJECT] = { "ib_core_device", "dev.kobj", FIELD_STRUCT },
	[CORE_OWNER] = { "ib_core_device", "owner", FIELD_POINTER },
	[DRIVER_ID] = { "ib_device", "ops.driver_id", FIELD_NUMBER },
	[PARENT] = { "ib_device", "dev.parent", FIELD_POINTER },
	[DRIVER_DATA] = { "device", "driver_data", FIELD_POINTER },
};

static int find_device(struct kernel *kernel, int folder, struct rdma_handle *device,
		       uint64_t *driver_id, struct error *error)
{
	struct walk walk = { .memory = kernel_memory(kernel) };
	uint64_t kobject, core;
	int err = kernel_layout(kernel, "ib_core", device_paths, ARRAY_SIZE(device_paths),
				&walk.fields, error);

	if (!err)
		err = kernel_find_kobject(kernel, folder, &kobject, error);
	if (err)
		return err;
	core = walk_container(&walk, kobject, CORE_KOBJECT);
	device->ib_device = walk_follow(&walk, core, CORE_OWNER);
	*driver_id = walk_read(&walk, device->ib_device, DRIVER_ID);
	device->parent = walk_read(&walk, device->ib_device, PARENT);
	device->driver_data = device->parent ? walk_read(&walk, device->parent, DRIVER_DATA) : 0;
	return walk.err ? error_set(error, walk.err, "%s", walk.error.text) : 0;
}

int kernel_weigh(struct kernel *kernel, const char *name, uint64_t page_size,
		 const struct nic_driver **nic, struct weight *weight, struct error *error)
{
	AUTO_FREE char *path = xasprintf("/sys/class/infiniband/%s", name);
	AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct walk start = { .memory = kernel_memory(kernel), .page_size = page_size };
	const struct walker *walker;
	struct rdma_handle device;
	uint64_t driver_id;
	int err;

	*nic = NULL;
	if (folder < 0)
		return error_errno(error, -errno, "cannot open %s", path);
	err = find_device(kernel, folder, &device, &driver_id, error);
	if (err)
		return err;
	for_each_nic_driver(known)
		if (known->tables.walker && known->tables.walker->driver_id == driver_id)
			*nic = known;
	if (!*nic)
		return error_set(error, -EOPNOTSUPP, "its driver has no tables that are known");
	walker = (*nic)->tables.walker;
	err = kernel_layout(kernel, walker->module, walker->paths, walker->path_count,
			    &start.fields, error);
	err = err ?: walker_weigh(walker, &start, &device, weight, error);
	/* If the device went away meanwhile, both passes may have read the same freed memory. */
	return err ?: find_device(kernel, folder, &device, &driver_id, error);
}
