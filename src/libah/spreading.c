// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/spreading.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool ah_spreads_paths(const struct ibv_device *device)
{
	char link[sizeof(device->ibdev_path) + sizeof("/device/driver")], driver[PATH_MAX] = "";
	const char *name = device->name;

	/* udev renames devices (rocep1s0f0), so the name counts only if the driver is hidden. */
	snprintf(link, sizeof(link), "%s/device/driver", device->ibdev_path);
	if (readlink(link, driver, sizeof(driver) - 1) > 0)
		name = basename(driver);
	return !strncmp(name, "mlx5", 4) || !strncmp(name, "hns", 3);
}
