/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One PCI function, subfunction or lone RDMA device, with all that hangs on it. */
#pragma once

#include "machine/model/driver.h"
#include "machine/model/job.h"
#include "machine/model/memory.h"
#include "machine/model/use.h"

struct process {
	uint64_t pid; /* of the thread group */
	const char *name;
	const char *cgroup; /* as in /proc/PID/cgroup */
	struct job job;
	struct fact uid;			 /* the real one */
	bool ended;				 /* it is only waiting to be reaped */
	struct fact pinned_bytes, memlock_limit; /* UINT64_MAX is no limit */
	enum truth ignores_memlock;		 /* has CAP_IPC_LOCK */
};

/* A process that has a device file open. */
struct holder {
	const char *file; /* "uverbs0", "ptp1" */
	const struct process *process;
};

struct holders {
	struct holder *items;
	size_t count;
};

/* What uses a netdev without an address on it. */
struct link_user {
	const char *kind; /* "xdp", "xsk", "tc", "tcx-denied", "mirred", "netconsole" or "packet" */
	uint64_t protocol; /* of a packet socket */
	const struct process *process;
};

struct link_users {
	struct link_user *items;
	size_t count;
};

#define LARGE_RINGS (16 * MIB)

struct netdev {
	const char *name;
	const char *path;	  /* in sysfs */
	const char *mac;	  /* NULL unless it is the permanent one */
	const char *assigned_mac; /* NULL if it is */
	enum truth up, carrier, no_cable;
	struct fact index, mtu, carrier_up_count, carrier_changes;
	struct fact link_losses;	    /* by firmware's count, which outlasts the driver */
	struct fact ring_bytes;		    /* in its page pools */
	struct fact channels, ring_entries; /* only if those are LARGE_RINGS or more */
	bool is_ipoib;
	bool addresses_known, routes_known;
	struct strings addresses; /* but for automatic IPv6 link-local ones */
	uint64_t route_count;
	const char *first_route;
	const char *master;
	struct link_users users;
	struct strings uppers;
	struct strings foreign_uppers; /* "mv0 in namespace blue" */
};

struct rdma_port {
	uint32_t number;
	const char *state;	/* "ACTIVE" */
	const char *phys_state; /* "LinkUp" */
	const char *link_layer;
	const char *netdev;
	/* Whether it has a RoCE v2 GID for an IPv4 address, and the first. Only if it is active. */
	enum truth has_ipv4_gid;
	struct fact ipv4_gid_index;
};

/* The lengths of memory regions. */
struct regions {
	uint64_t bytes; /* but for those that the kernel says are on demand */
	uint64_t on_demand_bytes;
	uint64_t implicit; /* how many have a whole address space, and so no length */
};

/* Objects of one kind with one owner. With no process and no module, the owner is out of sight. */
struct rdma_objects {
	const char *kind;   /* "qp", "ctx"... */
	const char *type;   /* of a QP: "GSI", "RC"... */
	const char *listen; /* of a listening cm_id: "any" or "address" */
	const char *module;
	const struct process *process;
	uint64_t count;
	struct regions regions;
	bool has_lengths;
};

enum rdma_kind {
	RDMA_PD,
	RDMA_CQ,
	RDMA_QP,
	RDMA_CM_ID,
	RDMA_MR,
	RDMA_CTX,
	RDMA_SRQ,
	RDMA_KINDS,
};

struct rdma_device {
	const char *name;
	const char *path; /* in sysfs */
	const char *firmware, *node_guid, *protocol;
	const char *software_driver; /* "rxe" or "siw" if it runs on top of a netdev */
	ARRAY(struct rdma_port) ports;
	struct fact counts[RDMA_KINDS];
	struct fact limits[RDMA_KINDS]; /* which netlink gives from Linux 7.3 on */
	bool listed[RDMA_KINDS];	/* `objects` has all of that kind */
	ARRAY(struct rdma_objects) objects;
	const char *qps_unseen; /* why they are not listed, though the verdict needs that */
	struct holders holders;
	const char
		*name_abroad; /* the kernel's name for one that is in another network namespace */
	struct fact index;    /* the kernel's, in exclusive mode */
	const char *verbs_number;  /* of its uverbs file: "231:192" */
	struct holdings *holdings; /* NULL where only a verdict was wanted */
	struct function *function;
};

struct rdma_devices {
	struct rdma_device **items;
	size_t count;
};

struct aux_device {
	const char *name;   /* "mlx5_core.rdma.0" */
	const char *driver; /* "mlx5_ib.rdma", NULL if it is unbound */
	bool is_rdma;
};

/* Something that shares the function's fate, as its driver sees it. */
struct tie {
	enum evidence_id id;
	enum verdict verdict;
	const char *text;
};

/* What a PF holds for one of its VFs, which may be a guest's and so have no row. */
struct vf_share {
	const char *pci;
	struct fact bytes;
};

enum function_kind {
	FUNCTION_PHYSICAL,
	FUNCTION_VIRTUAL,
	FUNCTION_SUB,
	FUNCTION_NOT_PCI,
};

enum parked {
	PARKED_NO,
	PARKED_FUNCTION,
	PARKED_RDMA_ONLY,
};

/* A command that firmware turned down, as a sosreport's dmesg has it. */
struct logged_refusal {
	const char *command;
	uint64_t status, syndrome, count;
};

struct function {
	const char *name; /* the PCI address, else the subfunction's or the RDMA device's name */
	const char *pci;  /* NULL if it has none of its own */
	const char *path; /* in sysfs; NULL for FUNCTION_NOT_PCI */
	enum function_kind kind;
	bool guest_vf; /* a VF by its device id, though sysfs shows it as a PF */
	const char *parent_name;
	struct function *parent; /* NULL if the PF is not on this machine, as in a guest */
	ARRAY(struct function *) children;

	struct fact vendor_id, device_id, class_code, numa_node, msix_vectors, vf_count;
	const char *model, *firmware;
	const char *iommu_domain; /* as the kernel spells it; "none" without an IOMMU */
	const char *driver;	  /* NULL if it is unbound or unknown */
	const char *module, *module_version;
	enum truth in_tree; /* no if either its PCI or its RDMA module is not */
	enum truth driver_in_tree, rdma_in_tree; /* each alone */
	const struct nic_driver *nic;		 /* NULL for a driver that nobody listed */

	ARRAY(struct aux_device) aux_devices;
	struct rdma_devices rdma_devices;
	ARRAY(struct netdev *) netdevs;
	struct strings foreign_netdevs;	 /* "eth1 in namespace blue" */
	bool netdev_hidden, rdma_hidden; /* it has one in another namespace */
	bool has_ptp_clock, has_fwctl;
	bool uppers_unasked;	/* the next needs BPF */
	uint64_t hidden_uppers; /* in any other namespace, by the kernel's own lists */
	struct holders ptp_holders, fwctl_holders;
	ARRAY(struct tie) ties;
	ARRAY(struct logged_refusal) logged_refusals;
	const char *link_unseen; /* why firmware did not say whether it has had link */
	const char *use_unseen;	 /* the first of its files that a verdict needs, and that failed */

	struct property_values properties;
	void *driver_data;    /* its vendor's own */
	bool holds_no_tables; /* its RDMA driver would keep some, and for certain does not */

	enum parked parked;
	enum parked unbinding; /* the driver has not returned from that, and still holds all */
	bool parked_persistently;
	bool parked_came_back;	  /* it is meant to be parked, yet is bound again */
	struct reading saving;	  /* what parking it gave back */
	struct fact parked_since; /* in seconds since the epoch */
	/* What parking took from it: the names of RDMA devices and netdevs, and the driver. */
	struct strings parked_names;
	const char *parked_driver;

	enum truth kept;	 /* by the site's policy */
	const char *kept_reason; /* set if it is or may be: it is then never parked, nor advised */

	struct memory memory;
	ARRAY(struct vf_share) vf_shares; /* within its counter, largest first */
	struct fact resident_bytes;	  /* the pages of processes in its I/O page table */
	bool resident_cut_short;
	struct use use;
	enum parked can_park;	    /* what the totals advise for it */
	struct fact rdma_processes; /* with objects on its RDMA devices, or with one open */
	bool selected;		    /* named on the command line */
};

const char *function_kind_name(const struct function *function);
/* NULL for PARKED_NO. */
const char *parked_name(enum parked parked);
const char *rdma_kind_name(enum rdma_kind kind);
/* Whether a listed object belongs to one of the modules. */
bool rdma_device_has_owner(const struct rdma_device *device, const char *const *modules);
/* These keep a PD on every device, so that only their QPs tell whether they use one. */
#define STANDBY_MODULES "ib_srp", "ib_srpt", "rds_rdma"
/* Whether its QPs may include a standby module's. */
bool rdma_device_may_hide_use(const struct rdma_device *device);
/* The first RDMA auxiliary device that is bound, or NULL. */
const struct aux_device *function_rdma_aux(const struct function *function);
/* Whether the function's own driver has registered an RDMA device: rxe and siw do not count. */
bool function_has_hardware_rdma(const struct function *function);
/* Then no process has an object, whoever owns those that were not listed. */
bool function_has_no_context(const struct function *function);
/* That, or a sign that it could: an auxiliary device, or its driver. */
bool function_offers_rdma(const struct function *function);
bool function_has_infiniband(const struct function *function);
/* The share of its memory that leaves with the RDMA device alone, and the same as a reading. */
struct fact function_rdma_bytes(const struct function *function);
struct reading function_rdma_reading(const struct function *function);
/* Whether it has no driver because it was parked. */
bool function_is_parked_whole(const struct function *function);
/* A part of its counter, such as "vfs". 0 if the counter does not tell it apart. */
uint64_t function_counter_part(const struct function *function, const char *name);
