// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Copies one block of kernel memory for the caller, who runs the program directly. It is attached
 * to nothing. A bad address is an error, not a fault.
 */
#include "bpf/prelude.bpf.h"
#include "bpf/walk/peek_block.h"

__u64 address, task;
__u8 block[PEEK_BLOCK];

SEC("raw_tp")
int peek(void *context)
{
	task = bpf_get_current_task();
	return bpf_probe_read_kernel(block, sizeof(block), (const void *)address) != 0;
}
