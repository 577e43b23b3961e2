// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/allowance.h"

#include "base/text.h"

bool is_near_limit(uint64_t used, uint64_t limit)
{
	return limit != NO_LIMIT && used >= limit - limit / 5;
}

const struct memlock_origin memlock_from_login = {
	"the login shell, by pam_limits",
	"Add `USER - memlock unlimited` to /etc/security/limits.conf, and log in again.",
};

static struct memlock_origin from_unit(struct arena *arena, const char *unit)
{
	if (starts_with(unit, "session-"))
		return memlock_from_login;
	/* A scope's processes were started by someone else, and keep their limits. */
	if (!ends_with(unit, ".service"))
		return (struct memlock_origin){ 0 };
	return (struct memlock_origin){
		arena_printf(arena, "the systemd unit %s", unit),
		arena_printf(arena, "Set LimitMEMLOCK=infinity in %s, and restart it.", unit),
	};
}

struct memlock_origin memlock_origin_of_job(struct arena *arena, struct job job)
{
	const char *space = job.id ? " " : "", *id = job.id ?: "";

	switch (job.kind) {
	case JOB_SLURM:
		return (struct memlock_origin){
			arena_printf(arena, "Slurm%s%s", job.id ? ", for job " : "", id),
			"Set LimitMEMLOCK=infinity in slurmd.service, and PropagateResourceLimitsExcept=MEMLOCK in slurm.conf, or a job gets the limit of the shell that submits it.",
		};
	case JOB_POD:
		return (struct memlock_origin){
			arena_printf(arena, "the container runtime of pod %s", id),
			"Set LimitMEMLOCK=infinity in containerd.service or crio.service, and restart that and the pod. If the container runs as root, adding IPC_LOCK to its capabilities does too.",
		};
	case JOB_CONTAINER:
		return (struct memlock_origin){
			arena_printf(arena, "the container%s%.12s", space, id),
			"Start the container with --ulimit memlock=-1.",
		};
	case JOB_UNIT:
		return from_unit(arena, id);
	default:
		return (struct memlock_origin){ 0 };
	}
}
