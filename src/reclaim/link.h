/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The settings of a netdev or an RDMA device that a rebind loses. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

int link_set_up(const char *name, bool up);
int link_set_mtu(const char *name, uint32_t mtu);
/*
 * Appends those that were set by hand, each as ADDRESS/PREFIX and perhaps ;peer:ADDRESS,
 * ;broadcast:ADDRESS and ;scope:NUMBER.
 */
int link_static_addresses(const char *name, struct arena *arena, struct strings *addresses);
int link_add_address(const char *name, const char *address);
int link_rename_rdma(uint32_t index, const char *name);
