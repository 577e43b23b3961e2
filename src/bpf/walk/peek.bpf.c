// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Copies a little kernel memory for the caller, who runs the programs directly. They are attached
 * to nothing. A bad address is an error, not a fault.
 */
#include "bpf/prelude.bpf.h"
#include "bpf/walk/peek_block.h"

__u64 address, task;
__u8 block[PEEK_BLOCK];
struct peek_table table;

SEC("raw_tp")
int peek(void *context)
{
	task = bpf_get_current_task();
	return bpf_probe_read_kernel(block, sizeof(block), (const void *)address) != 0;
}

SEC("raw_tp")
int peek_table(void *context)
{
	__u64 size = table.count * sizeof(*table.entries);

	if (size > sizeof(table.entries) ||
	    bpf_probe_read_kernel(table.entries, size, (const void *)table.address))
		return 1;
	/* From the nearest link to the root: each vouches for the table that holds the one before.
	 */
	for (int i = PEEK_LINKS - 1; i >= 0; i--)
		if (i < table.link_count &&
		    bpf_probe_read_kernel(&table.links[i], sizeof(*table.links),
					  (const void *)table.link_addresses[i]))
			return 1;
	return 0;
}
