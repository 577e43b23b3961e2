/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Three ways to share address handles, behind one interface. Any failure aborts. */
#pragma once

#include <infiniband/verbs.h>

struct sharer {
	void *(*create)(struct ibv_pd *pd);
	struct ibv_ah *(*get)(void *cache, const struct ibv_ah_attr *attr);
	void (*put)(void *cache, struct ibv_ah *ah);
	void (*free)(void *cache); /* once it is empty */
};

extern const struct sharer with_library, with_glib, with_list;
