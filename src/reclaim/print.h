/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The plans and results of reclaim, restore and measure. */
#pragma once

#include <stdio.h>

#include "common/json.h"
#include "reclaim/plan.h"

/* What would be done, and what is refused. */
void render_plan(FILE *out, const struct plan *plan);
/* These tell what came of it. */
void render_reclaimed(FILE *out, const struct plan *plan);
void render_restore_plan(FILE *out, const struct plan *plan);
void render_restored(FILE *out, const struct plan *plan);
void render_measured(FILE *out, const struct plan *plan);
/* Only the files that were written, and the notes. */
void render_emitted(FILE *out, const struct plan *plan);
/* `kind` is the command's name. */
struct json_object *plan_json(const char *kind, const struct plan *plan);
