/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/print_owners.h"
#include "pages/dump.h"

void render_pages(FILE *out, const struct dump *dump, struct stack_choice choice);
struct json_object *dump_json(const struct dump *dump, struct stack_choice choice);
