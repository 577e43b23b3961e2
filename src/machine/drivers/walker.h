/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A walker adds up one driver's own bookkeeping. */
#pragma once

#include "bpf/walk/walk.h"

/* Kernel addresses. */
struct rdma_handle {
	uint64_t ib_device;
	uint64_t parent;      /* its struct device */
	uint64_t driver_data; /* the parent's */
};

struct weight {
	uint64_t bytes;
	uint64_t slack_bytes; /* of those, the unused parts of pages */
	uint64_t granted_qps; /* 0 if the tables do not say */
};

struct walker {
	uint32_t driver_id; /* enum rdma_driver_id */
	const char *module; /* whose BTF has the types */
	const struct path *paths;
	size_t path_count;
	void (*weigh)(struct walk *walk, const struct rdma_handle *device, struct weight *weight);
};

/*
 * No lock is held, so a figure stands only once two passes in a row give it. `start` is a walk
 * that has not begun, with the walker's fields.
 */
int walker_weigh(const struct walker *walker, const struct walk *start,
		 const struct rdma_handle *device, struct weight *weight, struct error *error);
