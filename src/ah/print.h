/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdio.h>

#include "ah/use.h"
#include "common/json.h"

void ah_use_print(FILE *out, const struct ah_use *use);
struct json_object *ah_use_json(const struct ah_use *use);
