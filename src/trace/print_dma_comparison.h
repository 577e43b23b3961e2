/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/json.h"
#include "trace/dma_comparison.h"

void dma_comparison_print(FILE *out, const struct dma_comparison *comparison);
struct json_object *dma_comparison_json(const struct dma_comparison *comparison);
