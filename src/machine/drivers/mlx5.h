/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between mlx5's collectors and its findings. */
#pragma once

#include "machine/drivers/vendor.h"

#define DEBUGFS "/sys/kernel/debug/mlx5/"

enum mlx5_property {
	MLX5_PROF_SEL,
	MLX5_MKEY_CACHE_BYTES,
	MLX5_MKEY_BYTES,
	MLX5_ICM_BYTES,
	MLX5_HOTPLUG,
	MLX5_PAGES_DENIED,
};

enum {
	STATUS_LIMITS_EXCEEDED = 0x8,
	STATUS_NO_RESOURCES = 0xf,
};

struct failed_command {
	const char *name;
	uint64_t count;
	const char *reset_path; /* NULL on a kernel that cannot clear the count */
};

enum mkey_cache {
	MKEY_CACHE_UNSEEN,
	MKEY_CACHE_DEBUGFS,
	MKEY_CACHE_SYSFS, /* NVIDIA's own driver */
	MKEY_CACHE_POOLS, /* ib_core's FRMR pools, which take its place in newer kernels */
};

/* A function's `driver_data`. */
struct mlx5_data {
	enum mkey_cache mkey_cache;
	ARRAY(struct failed_command) failed_commands;
};

extern const struct nic_driver mlx5_driver;
extern const struct property mlx5_properties[];

bool mlx5_asks_for_a_resource(const char *command);
void mlx5_find_logged_refusals(struct machine *machine, const struct function *function);
/* The records of a query that many kernels refuse, for the caller to free, or NULL. */
char *mlx5_ask(struct collector *collector, const char *query, const char *device);
/* Adds the counter. False if that did not come from debugfs. */
bool mlx5_read_pages(struct collector *collector, struct function *function);
void mlx5_read_keys(struct collector *collector, struct function *function);

void mlx5_find_absent(struct machine *machine);
void mlx5_find_on_host(struct machine *machine);
void mlx5_find_on_function(struct machine *machine, const struct function *function);
