/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which page frames of the running machine are its RAM, and on which NUMA node. */
#pragma once

#include "base/error.h"
#include "bpf/iommu/frames.h"

struct node_span {
	struct span span;
	unsigned int node;
};

struct ram {
	unsigned int page_shift;
	ARRAY(struct span) spans;	    /* in rising order */
	ARRAY(struct node_span) node_spans; /* by node. A frame whose node is in doubt has none */
};

int ram_read(struct ram *ram, struct error *error);
void ram_release(struct ram *ram);
/* Whether that physical address is in it. */
bool ram_has(const struct ram *ram, uint64_t address);
