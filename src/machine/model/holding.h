/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What processes hold on the RDMA devices, and the host pages behind that. */
#pragma once

#include "machine/model/function.h"

struct processes {
	const struct process **items;
	size_t count;
};

/* One process's objects on one device. */
struct holding {
	const struct process *process; /* NULL if it is out of sight, or in doubt */
	uint64_t counts[RDMA_KINDS];
	uint64_t pd_users; /* the objects made on its PDs: regions, QPs, SRQs, address handles */
	struct regions regions;
	bool regions_cut_short;
	/* Some were made by a process that has ended, so that they are in no VmPin. */
	enum truth orphaned;
	uint64_t orphaned_bytes;
	bool may_hold_more;	  /* some objects of an unknown owner may be its own */
	struct processes keepers; /* all that keep those alive. Without `process`, all that may */
};

/* What it has registered. Where not every length is known, VmPin may say more. */
static inline uint64_t holding_size(const struct holding *holding)
{
	uint64_t pinned = holding->process ? holding->process->pinned_bytes.value : 0;

	if (holding->regions_cut_short && pinned > holding->regions.bytes)
		return pinned;
	return holding->regions.bytes ?: pinned;
}

struct holdings {
	ARRAY(struct holding *) all;	/* largest first */
	const char *unseen[RDMA_KINDS]; /* why those have no known owners, or NULL */
	bool cut_short[RDMA_KINDS];
	bool has_lengths, has_pd_users; /* which a capture may lack */
};

struct page_share {
	const struct function *function;
	uint64_t bytes;
};

/* The pages in I/O page tables that one memory cgroup pays for. */
struct charged_pages {
	const char *cgroup; /* NULL if none pays, or it is out of sight */
	bool uncharged;
	uint64_t bytes, unmapped_bytes;
	ARRAY(struct page_share) shares;
};

struct all_charged_pages {
	struct charged_pages *items;
	size_t count;
};
