// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/print.h"

#include <inttypes.h>
#include <math.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "common/chart.h"
#include "common/json.h"

enum {
	SPARKLINE_WIDTH = 12,
};

enum {
	COLUMN_NAME,
	COLUMN_BYTES,
	COLUMN_METHOD,
	COLUMN_GROWTH,
	COLUMN_RATE,
	COLUMN_TREND,
};

static double last_seconds(const struct growth *growth)
{
	return growth->seconds[growth->history_count - 1];
}

static enum method method_now(const struct series *series)
{
	return series->bytes.known ? series->method : METHOD_UNKNOWN;
}

static int64_t whole_rate(double rate)
{
	return llround(fmax(fmin(rate, 0x1p62), -0x1p62));
}

static void fill_row(struct libscols_line *row, const struct growth *growth,
		     const struct series *series)
{
	AUTO_FREE char *trend =
		chart_sparkline(series->history, growth->history_count, SPARKLINE_WIDTH);
	double rate = series_rate(growth, series);
	int64_t change;

	table_cell(row, COLUMN_METHOD, "%s",
		   series->function ? method_name(method_now(series)) : "meminfo");
	table_cell(row, COLUMN_TREND, "%s", series->first_bytes.known ? trend : "");
	if (!series_change(series, &change)) {
		table_cell(row, COLUMN_BYTES, "?");
		return;
	}
	table_cell(row, COLUMN_BYTES, "%s", format_bytes(series->bytes.value).text);
	table_cell(row, COLUMN_GROWTH, "%s", format_bytes_change(change).text);
	if (!isnan(rate))
		table_cell(row, COLUMN_RATE, "%s/s", format_bytes_change(whole_rate(rate)).text);
	if (change > 0 && series->function)
		table_tone(row, COLUMN_GROWTH, TONE_WARNING);
}

static void add_functions(struct libscols_table *table, const struct growth *growth)
{
	struct libscols_line *pf_row = NULL, *whole_row = NULL, *row;
	const struct series *whole = NULL;
	const char *pf = NULL;

	array_for_each_pointer(series, &growth->functions) {
		if (series->part) {
			/* A lone part would only repeat its function. */
			if (!whole || whole->parts.count < 2)
				continue;
			row = table_row(table, whole_row);
		} else {
			whole = series;
			row = whole_row =
				table_row(table, streq(series->parent, pf) ? pf_row : NULL);
		}
		if (!series->part && !series->parent) {
			pf = series->function;
			pf_row = row;
		}
		table_cell(row, COLUMN_NAME, "%s", series->part ?: series->function);
		fill_row(row, growth, series);
	}
}

void render_watch(FILE *out, const struct growth *growth)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	fprintf(out, "Sample %" PRIu64 ", after %.1f s\n\n", growth->samples, last_seconds(growth));
	table_column(table, "FUNCTION", SCOLS_FL_TREE);
	table_column(table, "MEMORY", SCOLS_FL_RIGHT);
	table_column(table, "METHOD", 0);
	table_column(table, "GROWTH", SCOLS_FL_RIGHT);
	table_column(table, "RATE", SCOLS_FL_RIGHT);
	table_column(table, "TREND", 0);
	add_functions(table, growth);
	if (growth->unowned.first_bytes.known) {
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, COLUMN_NAME, "unexplained");
		fill_row(row, growth, &growth->unowned);
	}
	table_print(table);
	if (!growth->functions.count)
		print_line(out, "No RDMA function so far.");
}

static void json_put_figures(struct json_object *object, const struct growth *growth,
			     const struct series *series)
{
	double rate = series_rate(growth, series);
	int64_t change;

	json_put_fact(object, "bytes", series->bytes);
	json_put(object, "growth_bytes",
		 series_change(series, &change) ? json_object_new_int64(change) : NULL);
	json_put(object, "bytes_per_second",
		 isnan(rate) ? NULL : json_object_new_int64(whole_rate(rate)));
}

struct json_object *growth_json(const struct growth *growth, time_t now)
{
	struct json_object *document = json_document("watch");
	struct json_object *functions, *parts = NULL;
	char stamp[32];
	struct tm utc;

	strftime(stamp, sizeof(stamp), "%FT%TZ", gmtime_r(&now, &utc));
	json_put_text(document, "time", stamp);
	json_put_u64(document, "elapsed_ms", (uint64_t)llround(1000 * last_seconds(growth)));
	functions = json_put_array(document, "functions");
	array_for_each_pointer(series, &growth->functions) {
		struct json_object *object = json_append_object(series->part ? parts : functions);

		if (series->part) {
			json_put_text(object, "name", series->part);
			json_put_figures(object, growth, series);
			continue;
		}
		json_put_text(object, "name", series->function);
		json_put_text(object, "pci",
			      is_pci_address(series->function) ? series->function : NULL);
		json_put_text(object, "parent", series->parent);
		json_put_text(object, "method", method_name(method_now(series)));
		json_put_figures(object, growth, series);
		parts = json_put_array(object, "parts");
	}
	json_put_figures(json_put_object(document, "unowned"), growth, &growth->unowned);
	return document;
}
