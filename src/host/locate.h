/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From the names that people use to any PCI function, whether it has RDMA or not. */
#pragma once

#include "host/host.h"

/*
 * The address of the function that a PCI address (the domain may be left out), an RDMA device, a
 * netdev or a disk stands for, for the caller to free. NULL if there is none.
 */
char *host_locate_pci(struct host *host, const char *name);
