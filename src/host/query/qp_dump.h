/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Listing a QP passes it to its driver. On kernels from before mid-2026 that can meet the QP's
 * destruction, as in any teardown of the device, and oops.
 */
#pragma once

#include <stdbool.h>

/* Whether this kernel hides a QP from dumps before it destroys it. */
bool qp_dump_is_safe(void);
/*
 * Keeps our own unbinds away until `*lock`, which may be -1, is closed. -EBUSY if one may be under
 * way.
 */
int qp_dump_lock(int *lock);
