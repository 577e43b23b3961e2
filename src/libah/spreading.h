/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

/*
 * On RoCE, mlx5 and hns draw a UDP source port for each handle whose flow label is 0. One shared
 * handle would pin all that traffic to one path, so they are left alone unless the user asks.
 */
bool ah_spreads_paths(const struct ibv_device *device);
