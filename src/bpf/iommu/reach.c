// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/reach.h"

#include <errno.h>
#include <fcntl.h>

#include "bpf/iommu/domain.h"
#include "bpf/iommu/linear_map.h"

int reach_meter_open(struct reach_meter **opened, struct error *error)
{
	AUTO_REACH_METER struct reach_meter *meter = xcalloc(1, sizeof(*meter));
	int err;

	meter->memory.flags.fd = -1;
	err = kernel_open(&meter->kernel, error) ?: ram_read(&meter->memory.ram, error);
	if (err)
		return err;
	meter->memory.kernel = kernel_memory(meter->kernel);
	meter->memory.flags.fd = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
	if (meter->memory.flags.fd < 0)
		return error_errno(error, -errno, "cannot open /proc/kpageflags");
	*opened = TAKE(meter);
	return 0;
}

void reach_meter_close(struct reach_meter *meter)
{
	if (meter->kernel)
		kernel_close(meter->kernel);
	if (meter->memory.flags.fd >= 0)
		close(meter->memory.flags.fd);
	ram_release(&meter->memory.ram);
	free(meter);
}

int reach_measure(struct reach_meter *meter, const char *pci, int64_t deadline, struct reach *reach,
		  struct error *error)
{
	struct physical_memory *memory = &meter->memory;
	struct io_table table, now;
	uint64_t offset = memory->linear_map;
	int err = io_table_locate(meter->kernel, pci, &table, error);

	if (!err && !offset)
		err = linear_map_find(meter->kernel, &memory->ram, &table, &offset, error);
	if (err)
		return err;
	memory->linear_map = offset;
	err = io_table_walk(&table, memory, deadline, reach, error) ?:
		      io_table_locate(meter->kernel, pci, &now, error);
	/* A walk that has lost its domain finds no more, which must not pass for a figure. */
	if (!err &&
	    (now.domain != table.domain || now.root != table.root || now.levels != table.levels))
		return error_set(error, -ESTALE, "it was replaced while it was read");
	return err;
}
