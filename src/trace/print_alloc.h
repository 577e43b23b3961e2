/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/print_owners.h"
#include "trace/alloc_trace.h"

void alloc_trace_print(FILE *out, const struct alloc_trace *trace, struct stack_choice choice);
struct json_object *alloc_trace_json(const struct alloc_trace *trace, struct stack_choice choice);
