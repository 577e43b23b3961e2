/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Which handles this process holds, and which of them are alike. It only observes, and is the same
 * whether handles are shared or not.
 */
#pragma once

#include "libah/key.h"
#include "libah/preload/account.h"

struct device {
	struct device *next;
	char name[IBV_SYSFS_NAME_MAX];
	bool spreads_paths;
	struct account account;
};

/* A handle as it was made. */
struct handle_info {
	struct device *device;
	struct ibv_context *context;
	struct ah_key key;
	int64_t when;
	int64_t took;	 /* in the provider */
	bool from_cache; /* so the same pointer may come again */
};

bool tracker_start(int64_t max_age);
/* NULL without memory. */
struct device *tracker_device(struct ibv_context *context);

void tracker_add(struct ibv_ah *ah, const struct handle_info *info);
/*
 * Comes before the destroy, after which another thread may be given the same address. If the
 * destroy fails, tracker_restore() undoes it. False if the handle is not known.
 */
bool tracker_remove(struct ibv_ah *ah, struct handle_info *info);
void tracker_restore(struct ibv_ah *ah, const struct handle_info *info);
void tracker_remove_all(const void *pd_or_context);
