/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An object forgets its pid when its thread ends. Its verbs context still has an owner. */
#pragma once

#include "machine/collect/collector.h"
#include "machine/model/holding.h"

struct context {
	const struct process *creator; /* NULL once that thread has ended */
	const struct process *user;    /* a living one that made some object in it */
	uint64_t ownerless_bytes;      /* in regions that have no pid */

	/* From find_context_owners(). */
	const struct process *owner;
	struct processes keepers;
	enum truth orphaned;
};

struct device_contexts {
	struct rdma_device *device;
	ARRAY(struct context *) all;
	struct map by_number;
};

struct all_contexts {
	struct device_contexts **items;
	size_t count;
};

/* It is added if it is new. NULL if `number` is. */
struct context *context_numbered(struct collector *collector, struct device_contexts *contexts,
				 const char *number);
void find_context_owners(struct collector *collector, const struct all_contexts *devices);
