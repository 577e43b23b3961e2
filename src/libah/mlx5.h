/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

/*
 * On RoCE, mlx5 draws a UDP source port for each handle whose flow label is 0. One shared handle
 * would pin all that traffic to one path, so mlx5 is left alone unless the user asks.
 */
bool ah_is_mlx5(const struct ibv_device *device);
