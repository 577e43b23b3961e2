/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All that is particular to a NIC driver. machine/drivers/ has one for each vendor. */
#pragma once

#include "machine/model/property.h"

struct collector;
struct kept_path;
struct machine;
struct walker;

/* Only the first three members are required. */
struct nic_driver {
	const char *family; /* "mlx5", "irdma" */
	const char *const *pci_drivers;
	const char *rdma_module;
	const uint16_t *vf_ids; /* the PCI device ids of its VFs, up to a 0 */

	/*
	 * Its functions get a row, and `reclaim` takes the idle ones, even where they show no RDMA
	 * device and no RDMA auxiliary device. Older snapshots hold nothing of such functions.
	 */
	bool listed_without_rdma;

	/* Its RDMA side owns objects even when idle: the module's name, and its QPs' types. */
	const char *idle_owner;
	const char *const *idle_qp_types;
	bool rdma_only_function;    /* the PCI function has no Ethernet side to keep */
	bool registers_no_device;   /* its RDMA module binds, and offers nothing yet */
	const char *other_rdma_aux; /* an auxiliary device that the RDMA module binds, despite its
				       name */
	const char *bypass_class;   /* in sysfs: of the files through which programs bypass verbs */
	const char *unknown_memory; /* why there is no counter */
	/* ethtool's name for firmware's count of lost links, where the carrier counts mislead. */
	const char *link_loss_statistic;

	/* Its own bookkeeping of memory, as read through BPF. */
	struct driver_tables {
		const char *source, *part;
		bool leave_with_rdma;
		const struct walker *walker; /* NULL in a build without BPF */
	} tables;

	/* Each ends with a zeroed row. */
	const struct property *properties;
	const struct kept_path *redaction; /* what else a redacted snapshot holds */

	/* The first runs once on a machine that has the driver, and no verdict may depend on it. */
	void (*collect_host)(struct collector *collector);
	void (*collect_function)(struct collector *collector, struct function *function);
	/* Both or neither: for a machine on which no function has the driver. */
	void (*collect_absent)(struct collector *collector);
	void (*find_absent)(struct machine *machine);
	/* Called if the function has no live figure. */
	void (*estimate)(struct collector *collector, struct function *function);

	void (*find_on_host)(struct machine *machine);
	void (*find_on_function)(struct machine *machine, const struct function *function);
	/* A better fix for the finding rdma-unused, or NULL. */
	const char *(*unused_rdma_fix)(const struct machine *machine);
};
