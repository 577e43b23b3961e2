/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a cgroup's path tells of who started its processes. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

enum job_kind {
	JOB_NONE,
	JOB_SLURM,
	JOB_POD,
	JOB_CONTAINER,
	JOB_UNIT,
};

struct job {
	enum job_kind kind;
	const char *id;	  /* Slurm's job id, the pod's UID, the container's id or the unit */
	const char *part; /* Slurm's step, or the id of the pod's container. May be NULL */
	const char
		*name; /* "slurm/4711", "pod/UID", "container/ID" or "unit/NAME"; NULL for none */
	const char *label,
		*part_label; /* a pod's NAMESPACE/NAME and its container's name, or NULL */
};

/* `cgroup` is a path as in /proc/PID/cgroup, of either version, or NULL. */
struct job job_of_cgroup(struct arena *arena, const char *cgroup);
/* Of all the lines of /proc/PID/cgroup, the path that tells most. NULL if there is none. */
const char *cgroup_of_listing(struct arena *arena, const char *listing);
/* Appends a short form for people, such as "slurm/4711.0" or "pod/ml/trainer-0/main". */
void job_describe(const struct job *job, struct buffer *text);
/* NULL for JOB_NONE. */
const char *job_kind_name(enum job_kind kind);
