/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdio.h>
#include <time.h>

#include "common/json.h"
#include "watch/growth.h"

void render_watch(FILE *out, const struct growth *growth);
/* The last sample, on one line. */
struct json_object *growth_json(const struct growth *growth, time_t now);
