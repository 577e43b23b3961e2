/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How much is left of each limit that can make a verb fail. */
#pragma once

#include "host/host.h"
#include "machine/model/machine.h"
#include "why/failure.h"

struct limit {
	enum cause cause;			/* of a failure, once it is reached */
	const struct process *process;		/* NULL for the host's, or a device's */
	const char *device, *resource, *cgroup; /* each may be NULL */
	struct fact used, limit;		/* which may be NO_LIMIT */
	struct fact refusals;
	bool in_bytes;
	bool waived; /* CAP_IPC_LOCK lifts it */
	bool tight;
	const char *origin;	   /* of memlock */
	const char *fix, *command; /* if it is tight; either may be NULL */
};

/* It points into the machine, and lives in its arena. */
struct headroom {
	ARRAY(struct limit) limits; /* a process's stand together */
	ARRAY(struct refusal) refusals;
	bool asked_firmware; /* some function keeps its refusals, and all such told */
	struct strings notes;
};

void headroom_add_process(struct headroom *headroom, struct host *host, struct machine *machine,
			  const struct process *process);
/* What a command had from `process`, which started it. What it used is not known. */
void headroom_add_heir(struct headroom *headroom, struct host *host, struct machine *machine,
		       const struct process *process, const struct process *heir);
/* The devices, the host's memory and firmware's refusals. */
void headroom_add_host(struct headroom *headroom, struct machine *machine);

/* Unknown if there is no limit. */
struct fact limit_left(const struct limit *limit);
/* The share that is used, or -1. */
double limit_share(const struct limit *limit);
/* Why the limit, or its use, is unknown. May be NULL. */
const char *limit_unknown(const struct limit *limit);
