/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The registry of NIC drivers, which meson.build lists. */
#pragma once

#include "config.h"
#include "host/redact/kept.h"
#include "machine/model/machine.h"

#if HAVE_BPF
#define WALKER(name) (&(name))
#else
#define WALKER(name) NULL
#endif

/* Ends with NULL. */
extern const struct nic_driver *const nic_drivers[];
#define for_each_nic_driver(nic)                                                              \
	for (const struct nic_driver *const *nic##_at = nic_drivers, *nic; (nic = *nic##_at); \
	     nic##_at++)

/* By its PCI driver's name. NULL for one that nobody listed. */
const struct nic_driver *nic_driver_named(const char *driver);
/* For the name of a PCI driver, a family or an RDMA module. NULL if it is not known to be one. */
const char *rdma_module_of(const char *name);

struct properties {
	const struct property **items;
	size_t count;
};

/* The common properties and then each driver's. */
const struct properties *all_properties(void);

/* What the drivers add to a redacted snapshot. */
struct kept_paths drivers_kept_paths(struct arena *arena);
