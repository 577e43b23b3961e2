/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From an RDMA device's name to what its driver's tables hold. Only in builds with BPF. */
#pragma once

#include "bpf/walk/kernel.h"
#include "machine/drivers/drivers.h"
#include "machine/drivers/walker.h"

/*
 * Weighs the RDMA device of that name with the walker for its driver id. `*nic` is set as soon
 * as that is known; -EOPNOTSUPP if there is none.
 */
int kernel_weigh(struct kernel *kernel, const char *name, uint64_t page_size,
		 const struct nic_driver **nic, struct weight *weight, struct error *error);
