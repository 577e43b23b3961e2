/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/json.h"
#include "trace/dma_trace.h"

void dma_trace_print(FILE *out, const struct dma_trace *trace);
struct json_object *dma_trace_json(const struct dma_trace *trace);
/* One line. */
void dma_event_print(FILE *out, const struct dma_event *event);
struct json_object *dma_event_json(const struct dma_event *event);
