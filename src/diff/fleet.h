/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Comparing the reports of many hosts. A zeroed fleet is empty. */
#pragma once

#include "common/document.h"
#include "diff/model.h"

/* Keeps nothing of the document. After an error the fleet has the same hosts as before. */
int fleet_add_report(struct fleet *fleet, const char *source, struct json_object *report,
		     struct error *error);
/* Fills in the groups, the outliers and the totals. */
void fleet_compare(struct fleet *fleet);
void fleet_release(struct fleet *fleet);
#define AUTO_FLEET CLEANUP(fleet_release)

/*
 * For the files of this folder.
 */
bool bytes_alike(const struct fleet *fleet, uint64_t a, uint64_t b);
/* What sets `actual` apart. Traits that pass are only compared in a pair. */
struct differences host_differences(const struct fleet *fleet, struct arena *arena,
				    const struct fleet_host *expected,
				    const struct fleet_host *actual);
void fleet_form_groups(struct fleet *fleet);
void totals_add(struct fleet_totals *sum, const struct fleet_totals *more);
