/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The differences between reports. */
#pragma once

#include <stdio.h>

#include "common/json.h"
#include "diff/model.h"

/* Without `all`, long lists of hosts, groups and differences are cut short. */
void render_fleet(FILE *out, const struct fleet *fleet, bool all);
struct json_object *fleet_json(const struct fleet *fleet);
