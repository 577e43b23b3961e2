/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Charts in a terminal: block characters in a UTF-8 locale, else ASCII. */
#pragma once

#include "base/alloc.h"
#include "base/histogram.h"
#include "common/table.h"

struct chart_row {
	const char *label;
	double value;	    /* NAN draws no bar */
	const char *figure; /* the value in words */
	enum tone tone;
};

/* A bar from zero, `width` columns long at `full`, for the caller to free. */
NEVER_NULL char *chart_bar(double value, double full, size_t width);
/* One line a row: label, figure and bar. */
void chart_print_bars(FILE *out, const struct chart_row *rows, size_t count);
/* Of nanoseconds, on a logarithmic scale. Up to 0.5% at each end are folded into one row. */
void chart_print_histogram(FILE *out, const struct histogram *histogram);
/*
 * From the least value to the greatest in at most `width` columns, for the caller to free. Where
 * values share a column it shows their mean. NAN is a gap.
 */
NEVER_NULL char *chart_sparkline(const double *values, size_t count, size_t width);
