/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading what `trace dma --json` wrote. */
#pragma once

#include <json.h>

#include "base/error.h"
#include "trace/dma_comparison.h"

/*
 * Read the side before first. Devices pair up by name, but if each side has just one, those two
 * do: the traces may be of two hosts. The document must outlive the comparison.
 */
int dma_comparison_read(struct dma_comparison *comparison, enum side side,
			struct json_object *document, struct error *error);
