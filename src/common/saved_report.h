/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A report's JSON back to the model. Its verdicts and findings stay as they were drawn. */
#pragma once

#include "common/document.h"
#include "machine/model/machine.h"

/* Keeps nothing of the document. The error names the key, but not the file. */
int saved_report_read(struct json_object *report, struct machine **machine, struct error *error);
/* Narrows the findings and the totals to the selected functions. */
void saved_report_select(struct machine *machine);
