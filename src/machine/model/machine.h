/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All that is known about one machine. Everything in it lives in its arena. */
#pragma once

#include "base/cleanup.h"
#include "base/map.h"
#include "machine/model/allowance.h"
#include "machine/model/holding.h"

/* The shares of MemTotal that the kernel names. With `unexplained_bytes` they add up to it. */
enum share {
	SHARE_FREE,
	SHARE_PER_CPU_FREE,
	SHARE_PROGRAMS, /* and the page cache */
	SHARE_HUGE_PAGES,
	SHARE_KERNEL,
	SHARE_SECONDARY_TABLES, /* the IOMMU's and KVM's */
	SHARE_COMPRESSED,
	SHARE_GPU,
	SHARE_BALLOON,
	SHARE_COUNT,
};

struct system {
	const char *hostname, *kernel, *arch;
	const char *lockdown;	    /* "none", "integrity" or "confidentiality" */
	const char *reconstruction; /* of an example: what it was rebuilt from */
	struct fact page_size;
	enum truth root, container;
	struct strings container_lacks; /* what it would need to see the whole host */
	bool live;
	bool complete;	     /* a missing file was missing on the machine itself */
	bool rdma_exclusive; /* each RDMA device shows in one network namespace only */
	struct fact total_bytes, available_bytes;
	struct fact unexplained_bytes;	 /* in use, yet in no line of /proc/meminfo */
	struct fact shares[SHARE_COUNT]; /* an unknown one is a part of that */
	struct fact cma_bytes, cma_free_bytes;
	struct fact max_map_count; /* read only if a process is looked at */
	struct property_values properties;
	/* Why a search was not complete. NULL if it was. */
	const char *namespaces_unseen, *holders_unseen, *rdma_objects_unseen;
	const char *use_unseen; /* the first other read that a verdict needs, and that failed */
};

/* A mount, an NVMe controller or an SRP target over RDMA. Between connections it owns nothing on
 * any device. */
struct storage_client {
	const char *text;
	bool connected; /* for certain, so its objects show on the device that it uses */
};

/* A source that could not be read. */
struct gap {
	const char *source, *reason;
	bool blocked;
	uint64_t count; /* of sources like it that failed for the same reason */
};

/* Beyond so many, the smaller ones are summed as CGROUP_OTHER. A real path starts with a slash. */
#define MOST_CGROUPS 64
#define MOST_OTHER_JOBS 16 /* that get such a sum of their own */
#define CGROUP_OTHER "other"
#define CGROUP_UNKNOWN "unknown"

/* What the processes of one cgroup hold, on all devices: VmPin cannot be split among those. */
struct cgroup_memory {
	const char *cgroup, *job;
	struct fact registered_bytes, pinned_bytes;
	bool lower_bound; /* it may have registered more */
};

struct totals {
	uint64_t known_bytes;
	size_t known_functions, unknown_functions;
	bool lower_bound;
	size_t tableless_functions; /* whose RDMA driver is known to hold nothing */
	/* Of the functions with an estimate, which also count as unknown. */
	size_t estimated_functions;
	struct fact estimate_low, estimate_high;
	struct fact explained_bytes; /* the functions' share of the host's unexplained bytes */
	/* What parking saves, where that was recorded. */
	uint64_t saved_bytes;
	size_t saving_functions;
	bool saves_more;
	/* What can come back: from whole functions that are idle, and from unused RDMA. */
	struct reclaimable {
		ARRAY(const struct function *) functions;
		uint64_t known_bytes;
		unsigned int methods; /* a bit for each that is behind those bytes */
		size_t unknown_functions;
		bool lower_bound;
		struct reading estimate; /* set if all of them have one, and no known bytes */
		const char *command;
	} idle, unused_rdma;
};

struct machine {
	struct arena arena;
	struct system system;
	/* Once collected: by name, each PF followed by its VFs and subfunctions. */
	ARRAY(struct function *) functions;
	/* In other network namespaces. They have holdings, but no part in their function's verdict.
	 */
	struct rdma_devices moved_devices;
	ARRAY(struct process *) processes;
	ARRAY(struct allowance *) allowances; /* of RDMA's users, those that pin most first */
	ARRAY(struct refusal) refusals;
	struct strings refusals_unseen; /* the functions that keep them, and did not tell */
	ARRAY(struct storage_client) storage_clients;
	struct link_users unplaced_users; /* on some netdev, and the kernel does not say which */
	ARRAY(const struct nic_driver *) absent_drivers; /* that have something to say of that */
	ARRAY(struct gap) gaps;
	struct policy *policy; /* the site's own rules */
	struct iommu_state *iommu;
	ARRAY(struct io_reach *) reaches;
	struct all_charged_pages charged_pages;

	/* From assess(). If any function is selected, the totals are of those alone. */
	ARRAY(struct finding) findings;
	struct totals totals;
	bool has_selection;
	/* Also from assess(), but of the whole host. */
	ARRAY(struct cgroup_memory) cgroups; /* largest first */
	struct fact cgroup_count;	     /* of all that own RDMA objects */

	struct map functions_by_name, rdma_by_name, netdevs_by_name, processes_by_pid;
};

struct machine *machine_new(void);
void machine_free(struct machine *machine);
DEFINE_CLEANUP(struct machine *, machine_free)
#define AUTO_MACHINE CLEANUP(machine_free_pointer)

/* The function of that name, which is added if it is new. */
struct function *machine_add_function(struct machine *machine, const char *name);
/* By PCI address (the domain may be left out), RDMA device or netdev. NULL if there is none. */
struct function *machine_find(const struct machine *machine, const char *device);
/* Whether it is selected, itself or through its PF, or nothing is. */
bool machine_shows(const struct machine *machine, const struct function *function);
/* Those of all functions, and then the moved ones. */
struct rdma_devices machine_rdma_devices(struct arena *arena, const struct machine *machine);
const char *share_name(enum share share);
/* Visits named shares that add up to the host's total bytes. None if /proc/meminfo does not. */
void account_for_each(const struct machine *machine,
		      void (*visit)(const char *name, uint64_t bytes, void *context),
		      void *context);
