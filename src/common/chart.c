// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/chart.h"

#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <sys/param.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

enum {
	LEVELS = 8,
	BAR_WIDTH = 40,
	LEAST_BAR_WIDTH = 10,
	HISTOGRAM_ROWS = 16,
	TAIL_SHARE = 200, /* one part in so many, at each end */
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

/* Empties the buckets at one end that hold a negligible share, and returns what was in them. */
static uint64_t cut_tail(struct histogram *histogram, bool upper)
{
	uint64_t cut = 0;

	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		uint64_t *bucket = &histogram->buckets[upper ? HISTOGRAM_BUCKETS - 1 - i : i];

		if (cut + *bucket > histogram->count / TAIL_SHARE)
			break;
		cut += *bucket;
		*bucket = 0;
	}
	return cut;
}

static struct chart_row count_row(struct arena *arena, const char *label, uint64_t count)
{
	return (struct chart_row){ label, count, arena_printf(arena, "%" PRIu64, count) };
}

void chart_print_histogram(FILE *out, const struct histogram *histogram)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct histogram_bin bins[HISTOGRAM_ROWS];
	struct chart_row rows[HISTOGRAM_ROWS + 2];
	struct histogram body = *histogram;
	uint64_t below = 0, above = 0;
	size_t count, used = 0;

	/* A few outliers would stretch the scale until two modes shared a row. */
	cut_tail(&body, false);
	cut_tail(&body, true);
	count = histogram_bins(&body, bins, HISTOGRAM_ROWS);
	for (unsigned int i = 0; count && i < HISTOGRAM_BUCKETS; i++) {
		uint64_t start = histogram_bucket_start(i);
		uint64_t cut = histogram->buckets[i] - body.buckets[i];

		if (start < bins[0].low)
			below += cut;
		else if (start >= bins[count - 1].high)
			above += cut;
		else
			bins[start < bins[0].high ? 0 : count - 1].count += cut;
	}

	if (below)
		rows[used++] = count_row(&arena, "           faster", below);
	for (size_t i = 0; i < count; i++)
		rows[used++] = count_row(&arena,
					 arena_printf(&arena, "%7s - %7s",
						      format_duration(bins[i].low).text,
						      format_duration(bins[i].high).text),
					 bins[i].count);
	if (above)
		rows[used++] = count_row(&arena, "           slower", above);
	chart_print_bars(out, rows, used);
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
