// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "render/chart.h"

#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

enum {
	LEVELS = 8,
	BAR_WIDTH = 40,
	LEAST_BAR_WIDTH = 10,
	HISTOGRAM_ROWS = 16,
};

/* A column that is one to eight eighths full. */
struct glyphs {
	const char *across[LEVELS], *upward[LEVELS];
};

static const struct glyphs *glyphs(void)
{
	static const struct glyphs blocks = {
		{ "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	static const struct glyphs ascii = {
		{ ".", ".", ".", ":", ":", ":", ":", "#" },
		{ "_", ".", "-", ":", "=", "+", "*", "#" },
	};

	return streq(nl_langinfo(CODESET), "UTF-8") ? &blocks : &ascii;
}

char *chart_bar(double value, double full, size_t width)
{
	struct buffer bar = { 0 };
	size_t eighths = 0;

	if (value > 0 && full > 0)
		eighths = (size_t)fmax(1, round(fmin(value / full, 1) * width * LEVELS));
	for (; eighths; eighths -= MIN(eighths, LEVELS))
		buffer_puts(&bar, glyphs()->across[MIN(eighths, LEVELS) - 1]);
	return buffer_take(&bar);
}

static size_t printed_length(const char *text)
{
	AUTO_FREE char *safe = text_printable(text);

	return strlen(safe);
}

void chart_print_bars(FILE *out, const struct chart_row *rows, size_t count)
{
	size_t labels = 0, figures = 0, taken, width;
	double full = 0;

	for (size_t i = 0; i < count; i++) {
		labels = MAX(labels, printed_length(rows[i].label));
		figures = MAX(figures, printed_length(rows[i].figure));
		full = fmax(full, rows[i].value);
	}
	taken = MIN(labels + figures + strlen("      "), PAGE_WIDTH - LEAST_BAR_WIDTH);
	width = MIN(PAGE_WIDTH - taken, BAR_WIDTH);

	for (const struct chart_row *row = rows; row < rows + count; row++) {
		AUTO_FREE char *bar = chart_bar(row->value, full, width);
		size_t gap =
			labels - printed_length(row->label) + figures - printed_length(row->figure);

		print_toned(out, TONE_PLAIN, "  %s  %*s%s%s", row->label, (int)gap, "", row->figure,
			    *bar ? "  " : "");
		print_toned(out, row->tone, "%s", bar);
		fputc('\n', out);
	}
}

void chart_print_histogram(FILE *out, const struct histogram *histogram)
{
	struct histogram_bin bins[HISTOGRAM_ROWS];
	struct chart_row rows[HISTOGRAM_ROWS];
	struct {
		char label[64], figure[24];
	} texts[HISTOGRAM_ROWS];
	size_t count = histogram_bins(histogram, bins, HISTOGRAM_ROWS);

	for (size_t i = 0; i < count; i++) {
		snprintf(texts[i].label, sizeof(texts[i].label), "%7s - %7s",
			 format_duration(bins[i].low).text, format_duration(bins[i].high).text);
		snprintf(texts[i].figure, sizeof(texts[i].figure), "%" PRIu64, bins[i].count);
		rows[i] = (struct chart_row){ texts[i].label, bins[i].count, texts[i].figure };
	}
	chart_print_bars(out, rows, count);
}

static double mean_of_known(const double *values, size_t count)
{
	double sum = 0;
	size_t known = 0;

	for (size_t i = 0; i < count; i++) {
		if (isfinite(values[i])) {
			sum += values[i];
			known++;
		}
	}
	return known ? sum / known : NAN;
}

char *chart_sparkline(const double *values, size_t count, size_t width)
{
	size_t columns = MIN(count, width);
	AUTO_FREE double *means = xcalloc(columns + 1, sizeof(*means));
	double least = INFINITY, greatest = -INFINITY;
	struct buffer line = { 0 };

	for (size_t i = 0; i < columns; i++) {
		size_t start = i * count / columns, end = (i + 1) * count / columns;

		means[i] = mean_of_known(values + start, end - start);
		least = fmin(least, means[i]);
		greatest = fmax(greatest, means[i]);
	}
	for (size_t i = 0; i < columns; i++) {
		double height = greatest > least ? (means[i] - least) / (greatest - least) : 0;

		buffer_puts(&line, isfinite(means[i] + height) ?
					   glyphs()->upward[lround(height * (LEVELS - 1))] :
					   " ");
	}
	return buffer_take(&line);
}
