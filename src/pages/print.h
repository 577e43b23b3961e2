/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/print_owners.h"
#include "pages/dump.h"

void render_pages(FILE *out, const struct dump *dump, struct stack_choice choice);
void render_pages_json(FILE *out, const struct dump *dump, struct stack_choice choice);
