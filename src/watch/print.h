/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdio.h>
#include <time.h>

#include "common/json.h"
#include "watch/owners.h"

void render_watch(FILE *out, const struct growth *growth);
void render_following(FILE *out, const struct growth *growth, const struct following *following);
/* The last sample, on one line. `following` may be NULL. */
struct json_object *growth_json(const struct growth *growth, const struct following *following,
				time_t now);
