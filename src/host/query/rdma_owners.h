/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "host/query/netlink.h"

enum region_kind {
	REGION_PLAIN,
	REGION_ON_DEMAND,
	REGION_IMPLICIT, /* on demand, for a whole address space */
};

/* From the attributes that a driver adds to a region, which may be NULL. Only mlx5 tells. */
enum region_kind region_kind_of(const struct nlattr *driver_table);
