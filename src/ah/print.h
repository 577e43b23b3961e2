/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdio.h>

#include "ah/use.h"

void render_ah_table(FILE *out, const struct ah_use *use);
void render_ah_json(FILE *out, const struct ah_use *use);
