/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/json.h"
#include "trace/verbs_trace.h"

struct verbs_view {
	bool verbose;	  /* every process's verbs, and every firmware command */
	const char *verb; /* whose histograms to draw; NULL for the one that took the most time */
};

void verbs_trace_print(FILE *out, const struct verbs_trace *trace, struct verbs_view view);
void verb_event_print(FILE *out, const struct verb_event_line *event);
struct json_object *verbs_trace_json(const struct verbs_trace *trace);
struct json_object *verb_event_json(const struct verb_event_line *event);
