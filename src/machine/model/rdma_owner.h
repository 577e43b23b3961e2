/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The holdings of the functions that a machine shows, summed by owner. */
#pragma once

#include "machine/model/machine.h"

enum owner_key {
	BY_PROCESS,
	BY_CGROUP,
	BY_USER,
	BY_DEVICE,
	BY_JOB, /* or by cgroup, outside any job */
};

/* What its processes do not all share is NULL or unknown. */
struct rdma_owner {
	const char *key; /* unique in a grouping. Empty for all that could not be placed */
	const struct process *process; /* by process only */
	const char *cgroup;
	struct job job;
	struct fact uid;
	struct processes processes, keepers;
	ARRAY(const struct rdma_device *) devices;

	struct fact objects[RDMA_KINDS];
	struct fact other_pd_users; /* QPs, SRQs and address handles, known without a dump */
	struct fact registered_bytes, on_demand_bytes, implicit_regions;
	bool cut_short[RDMA_KINDS]; /* that list was, so that its figures are lower bounds */

	struct fact pinned_bytes;   /* VmPin, which counts a page for each time it is pinned */
	struct fact unpinned_bytes; /* at least so much of the registered is not in VmPin */
	enum truth orphaned;
	uint64_t orphaned_bytes;

	/* By cgroup, job and device, from I/O page tables. */
	struct fact resident_bytes, unmapped_bytes;
	bool resident_is_partial;
	const struct charged_pages *pages;
	uint64_t cards;
	uint64_t repeats; /* how often it registered each page on a card, if that is known to be 2
			     or more */
};

struct rdma_owners {
	struct rdma_owner **items; /* largest first */
	size_t count;
	/* Why an owner may be missing, or NULL. */
	const char *unseen;
};

/* `only_uid` keeps one user's processes, if it is known. The result lives in `arena`. */
struct rdma_owners rdma_owners_by(struct arena *arena, const struct machine *machine,
				  enum owner_key by, struct fact only_uid);
/* The larger of what it has registered, has pinned, or pays for. */
uint64_t rdma_owner_size(const struct rdma_owner *owner);
const char *owner_key_name(enum owner_key by);
/* False if there is no such key. */
bool owner_key_parse(const char *name, enum owner_key *by);
