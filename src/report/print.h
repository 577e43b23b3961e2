/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The report, in each of its forms. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "common/columns.h"
#include "common/json.h"
#include "machine/model/machine.h"

struct report_style {
	/* Indexes of the columns that -o chose. With none, as many defaults as fit the page. */
	size_t columns[MOST_COLUMNS], column_count;
	bool all;	  /* do not fold VFs and subfunctions */
	bool no_headings; /* the table's rows alone, for scripts */
	bool verbose;
	bool saved; /* it comes from a saved report */
};

/* Takes a list such as "pci,memory", or "+numa" to add to the defaults. */
int report_choose_columns(struct report_style *style, const char *list, struct error *error);
void report_list_columns(FILE *out);

void render_report(FILE *out, const struct machine *machine, const struct report_style *style);
struct json_object *report_json(const struct machine *machine);
void render_report_prometheus(FILE *out, const struct machine *machine);
/* One member of the document's functions[] and findings[]. */
struct json_object *function_json(const struct function *function);
struct json_object *finding_json(const struct finding *finding);

/*
 * The parts of render_report().
 */
void render_function_table(FILE *out, const struct machine *machine,
			   const struct report_style *chosen);
void render_details(FILE *out, const struct machine *machine);
void render_findings(FILE *out, const struct machine *machine, bool verbose);
/* What is kept, and what is ignored. */
void render_policy(FILE *out, const struct machine *machine, bool verbose);
void render_summary(FILE *out, const struct machine *machine, bool verbose);
/* Whether its row is folded into one line with its siblings'. */
bool report_folds(const struct machine *machine, const struct function *function,
		  const struct report_style *style);
