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
	COLUMN_PINNED = COLUMN_METHOD, /* in the table of owners */
	COLUMN_GROWTH,
	COLUMN_RATE,
	COLUMN_TREND,
	COLUMN_QPS,
	COLUMN_MRS,
	COLUMN_JOB,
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

/* "22001 (+16000)" */
static void fill_count(struct libscols_line *row, size_t column, const struct series *series,
		       enum rdma_kind kind)
{
	struct fact now = series->objects[kind];
	int64_t change = (int64_t)now.value - (int64_t)series->first_objects[kind].value;

	if (!now.known)
		table_cell(row, column, "?");
	else if (change)
		table_cell(row, column, "%" PRIu64 " (%+" PRId64 ")", now.value, change);
	else
		table_cell(row, column, "%" PRIu64, now.value);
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
		table_cell(row, COLUMN_METHOD, "%s", method_name(method_now(series)));
		fill_row(row, growth, series);
		if (series->part)
			continue;
		fill_count(row, COLUMN_QPS, series, RDMA_QP);
		fill_count(row, COLUMN_MRS, series, RDMA_MR);
	}
}

static void render_heading(FILE *out, const struct growth *growth)
{
	fprintf(out, "Sample %" PRIu64 ", after %.1f s\n\n", growth->samples, last_seconds(growth));
}

static void add_owner(struct libscols_table *table, const struct growth *growth,
		      const struct followed *owner)
{
	struct libscols_line *row = table_row(table, NULL);
	struct fact pinned = owner->pinned.bytes;

	table_cell(row, COLUMN_NAME, "%s%s%s", *owner->key ? owner->key : "?",
		   owner->name ? " " : "", owner->name ?: "");
	table_cell(row, COLUMN_PINNED, "%s", pinned.known ? format_bytes(pinned.value).text : "?");
	fill_row(row, growth, owner->is_cut_short ? &owner->pinned : &owner->registered);
	if (owner->is_cut_short)
		table_cell(row, COLUMN_BYTES, "?");
	if (owner->other_pd_users.known)
		table_cell(row, COLUMN_QPS, "%" PRIu64, owner->other_pd_users.value);
	else
		table_cell(row, COLUMN_QPS, "?");
	fill_count(row, COLUMN_MRS, &owner->registered, RDMA_MR);
	table_cell(row, COLUMN_JOB, "%s", owner->job_text ?: "-");
}

void render_following(FILE *out, const struct growth *growth, const struct following *following)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);
	bool is_cut_short = false;

	render_heading(out, growth);
	table_column(table, "OWNER", 0);
	table_column(table, "REGISTERED", SCOLS_FL_RIGHT);
	table_column(table, "PINNED", SCOLS_FL_RIGHT);
	table_column(table, "GROWTH", SCOLS_FL_RIGHT);
	table_column(table, "RATE", SCOLS_FL_RIGHT);
	table_column(table, "TREND", 0);
	table_column(table, "QP+AH", SCOLS_FL_RIGHT);
	table_column(table, "MR", SCOLS_FL_RIGHT);
	table_column(table, "JOB", 0);
	array_for_each_pointer(owner, &following->owners) {
		add_owner(table, growth, owner);
		is_cut_short |= owner->is_cut_short;
	}
	table_print(table);
	if (is_cut_short)
		print_line(
			out,
			"Not all regions could be listed. Where REGISTERED is ?, the growth is that of PINNED.");
	if (following->unseen)
		print_line(out, "Owners may be missing: %s.", following->unseen);
	else if (!following->owners.count)
		print_line(out, "No process%s holds an RDMA object.",
			   following->only_uid.known ? " of yours" : "");
}

void render_watch(FILE *out, const struct growth *growth)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	render_heading(out, growth);
	table_column(table, "FUNCTION", SCOLS_FL_TREE);
	table_column(table, "MEMORY", SCOLS_FL_RIGHT);
	table_column(table, "METHOD", 0);
	table_column(table, "GROWTH", SCOLS_FL_RIGHT);
	table_column(table, "RATE", SCOLS_FL_RIGHT);
	table_column(table, "TREND", 0);
	table_column(table, "QP", SCOLS_FL_RIGHT);
	table_column(table, "MR", SCOLS_FL_RIGHT);
	add_functions(table, growth);
	if (growth->unowned.first_bytes.known) {
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, COLUMN_NAME, "unexplained");
		table_cell(row, COLUMN_METHOD, "meminfo");
		fill_row(row, growth, &growth->unowned);
	}
	table_print(table);
	if (!growth->functions.count)
		print_line(out, "No RDMA function so far.");
}

static void json_put_growth(struct json_object *object, const char *key,
			    const struct series *series)
{
	int64_t change;

	json_put(object, key,
		 series_change(series, &change) ? json_object_new_int64(change) : NULL);
}

static void json_put_figures(struct json_object *object, const struct growth *growth,
			     const struct series *series)
{
	double rate = series_rate(growth, series);

	json_put_fact(object, "bytes", series->bytes);
	json_put_growth(object, "growth_bytes", series);
	json_put(object, "bytes_per_second",
		 isnan(rate) ? NULL : json_object_new_int64(whole_rate(rate)));
}

static void json_put_objects(struct json_object *object, const struct series *series)
{
	struct json_object *objects = json_put_object(object, "objects");

	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		json_put_fact(objects, rdma_kind_name(kind), series->objects[kind]);
}

static void json_put_owners(struct json_object *document, const struct growth *growth,
			    const struct following *following)
{
	struct json_object *owners;

	json_put_text(document, "by", owner_key_name(following->by));
	json_put_text(document, "owners_unseen", following->unseen);
	owners = json_put_array(document, "owners");
	array_for_each_pointer(owner, &following->owners) {
		struct json_object *object = json_append_object(owners);

		json_put_text(object, "name", *owner->key ? owner->key : NULL);
		json_put_text(object, "command", owner->name);
		json_put_text(object, "job", owner->job);
		json_put_figures(object, growth, &owner->registered);
		json_put_fact(object, "pinned_bytes", owner->pinned.bytes);
		json_put_growth(object, "pinned_growth_bytes", &owner->pinned);
		json_put_bool(object, "cut_short", owner->is_cut_short);
		json_put_objects(object, &owner->registered);
		json_put_fact(object, "other_pd_users", owner->other_pd_users);
	}
}

struct json_object *growth_json(const struct growth *growth, const struct following *following,
				time_t now)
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
		json_put_objects(object, series);
		parts = json_put_array(object, "parts");
	}
	json_put_figures(json_put_object(document, "unowned"), growth, &growth->unowned);
	if (following)
		json_put_owners(document, growth, following);
	return document;
}
