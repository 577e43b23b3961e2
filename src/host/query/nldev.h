/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* RDMA netlink: the devices, and the objects on each. */
#pragma once

#include <rdma/rdma_netlink.h>

#include "host/query/netlink.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name

enum nldev_kind {
	NLDEV_PD,
	NLDEV_CQ,
	NLDEV_QP,
	NLDEV_CM_ID,
	NLDEV_MR,
	NLDEV_CTX,
	NLDEV_SRQ,
	NLDEV_KINDS,
};

enum {
	/*
	 * The kernel starts each page of a dump from the first object, under the lock that creating
	 * one needs. Listing all of a large job's objects would stall it.
	 */
	NLDEV_MOST_LISTED = 16384,
};

struct nldev {
	struct mnl_socket *socket;
	struct buffer *out;
	uint32_t index;
	const char *name;
	/* From nldev_count(). */
	uint64_t counts[NLDEV_KINDS], limits[NLDEV_KINDS];
	bool counted[NLDEV_KINDS];
	bool details; /* the kernel takes a request for a driver's own types of QP */
};

typedef void nldev_visit(const struct attributes *object, void *context);

/* Records the devices, or the `only` one, and then visits each. */
int nldev_for_each(const char *only, int (*visit)(struct nldev *nldev), struct buffer *out);
/*
 * Visits the devices of other network namespaces that have a verbs file. Names may repeat there, so
 * each goes by that file's number, such as 231:194.
 */
int nldev_for_each_moved(int (*visit)(struct nldev *nldev), struct buffer *out);
int nldev_ask(const struct nldev *nldev, uint16_t command, uint16_t flags, bool details,
	      void (*reply)(const struct nlmsghdr *message, void *context), void *context);
/* Records the summary and the limits. */
void nldev_count(struct nldev *nldev);
/* Once they are counted. -ECANCELED if there are more than `most`, of which it gives the first. */
int nldev_list(const struct nldev *nldev, enum nldev_kind kind, uint64_t most, nldev_visit *visit,
	       void *context);
void nldev_begin_record(const struct nldev *nldev, const char *type, enum nldev_kind kind);
