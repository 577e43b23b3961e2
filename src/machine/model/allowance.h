/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The limits that make a process's verbs fail, and how much of each it has used. */
#pragma once

#include "machine/model/function.h"

#define NO_LIMIT UINT64_MAX
/* The defaults of kernels, systemd and container runtimes run from 64 KiB to this. */
#define LOW_MEMLOCK (64 * MIB)

/* One limit that is set on one cgroup. */
struct cgroup_limit {
	const char *cgroup;	       /* as in /proc/PID/cgroup */
	const char *file;	       /* that sets it */
	const char *device, *resource; /* of the rdma controller: "mlx5_0", "hca_object" */
	const char *index;	       /* of that device, which Linux 7.3 adds where names repeat */
	struct fact used;
	uint64_t limit;
	struct fact refusals; /* by rdma.events.local, which Linux 7.3 has */
};

/* Those of a process's cgroup and of all its ancestors, innermost first. */
struct cgroup_limits {
	ARRAY(const struct cgroup_limit *) list;
	const char *unseen; /* why there may be more */
};

/* What struct process does not hold already. */
struct allowance {
	const struct process *process;
	ARRAY(const struct function *) functions; /* whose RDMA devices it uses */
	struct fact mappings;
	struct cgroup_limits rdma, memory;
};

/* The last time that firmware turned a kind of command down, and how often it has. */
struct refusal {
	const struct function *function;
	const char *command;
	struct fact count, status, syndrome;
};

/* Whether four fifths are gone. */
bool is_near_limit(uint64_t used, uint64_t limit);

struct memlock_origin {
	const char *text; /* goes after "the limit comes from" */
	const char *fix;  /* whole sentences */
};

/* Who sets the memlock limit of such a job. Both are NULL if its kind does not tell. */
struct memlock_origin memlock_origin_of_job(struct arena *arena, struct job job);
extern const struct memlock_origin memlock_from_login;
