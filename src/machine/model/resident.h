/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The host pages behind the owners' regions. For rdma_owner.c. */
#pragma once

#include "machine/model/rdma_owner.h"

/* A cgroup that pays for pages, yet owns nothing, is added. */
void add_resident_by_cgroup(struct arena *arena, const struct machine *machine,
			    struct rdma_owners *owners);
void add_resident_by_job(struct arena *arena, const struct machine *machine,
			 struct rdma_owners *owners);
void add_resident_by_device(struct rdma_owners *owners);
