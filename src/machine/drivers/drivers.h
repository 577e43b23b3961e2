/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A NIC driver is one file here and one row in drivers.c. */
#pragma once

#include "machine/collect/collector.h"

struct driver_support {
	struct nic_driver traits;
	/* Both optional. The first runs once on a machine that has the driver, and no verdict may
	 * depend on it. */
	void (*collect_module)(struct collector *collector);
	void (*collect_function)(struct collector *collector, struct function *function);
};

extern const struct driver_support bnxt_support, efa_support, hfi1_support, irdma_support,
	mlx4_support, mlx5_support, qedr_support;

PRINTF_LIKE(5)
void add_tie(struct collector *collector, struct function *function, enum evidence_id id,
	     enum verdict verdict, const char *format, ...);
