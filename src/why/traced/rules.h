/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between judge.c and the files that hold its rules. */
#pragma once

#include "why/traced/judge.h"

extern const struct rule rule_memlock, rule_bad_address, rule_gpu_memory, rule_memory_cgroup,
	rule_kernel_memory, rule_map_count;
extern const struct rule rule_rdma_cgroup, rule_too_large, rule_full_pool, rule_firmware;
extern const struct rule rule_empty_gid, rule_no_gid, rule_gid_family, rule_route, rule_cm_route;

static inline bool saw(const struct failed_call *call, unsigned int evidence)
{
	return call->seen->evidence.seen & evidence;
}

/* A call may survive what a hook saw, and then fail for another reason. */
static inline bool failed_at(const struct failed_call *call, unsigned int evidence, uint32_t error)
{
	return saw(call, evidence) && call->seen->call.error == error;
}

static inline bool failed_to_pin(const struct failed_call *call)
{
	return failed_at(call, SEEN_PIN, call->seen->evidence.pin.error);
}

static inline const char *device_of(const struct failed_call *call)
{
	return call->user.device ?: "the device";
}

/* As in /proc/PID/cgroup. NULL if it is too long or was not seen. */
const char *cgroup_path(struct arena *arena, const struct verb_cgroup *cgroup);
/* "the cgroup /job", or less if that is not known. */
const char *refusing_cgroup(const struct failed_call *call);
/* Advice to write `value` to that cgroup's file. NULL if the cgroup is not known. */
const char *advise_cgroup(const struct failed_call *call, const char *controller, const char *file,
			  const char *value);
