// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Every walker must end, whatever memory holds. Fields are narrow, so that pointers often hit. */
#include <stdlib.h>

#include "base/alloc.h"
#include "flat_memory.h"
#include "machine/drivers/drivers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct flat_memory flat = { { flat_peek }, data, size };
	struct rdma_handle device = { FLAT_BASE, FLAT_BASE, FLAT_BASE };

	for_each_nic_driver(nic) {
		const struct walker *walker = nic->tables.walker;
		struct field *fields;
		struct walk walk = { .memory = &flat.memory, .page_size = 16 * KIB };

		if (!walker)
			continue;
		walk.fields = fields = xcalloc(walker->path_count, sizeof(*fields));
		for (uint32_t i = 0; i < walker->path_count; i++)
			fields[i] = (struct field){ &walker->paths[i], .offset = 2 * i,
						    .size = 2,	       .count = 4,
						    .owner_size = 8,   .constant = i % 3 };
		walker->weigh(&walk, &device, &(struct weight){ 0 });
		free(fields);
	}
	return 0;
}
