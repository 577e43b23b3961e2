// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"
#include "trace/verbs_comparison.h"

/* Errors and bytes are of interest only where there are some. */
static bool is_shown(const struct compared_figure *figure, const struct fact values[SIDES])
{
	return figure->label &&
	       (fact_positive(values[SIDE_BEFORE]) || fact_positive(values[SIDE_AFTER]));
}

static void name_row(struct libscols_line *line, const struct compared_row *row)
{
	const char *before = row->places[SIDE_BEFORE], *after = row->places[SIDE_AFTER];

	if (before && after && !streq(before, after))
		table_cell(line, 0, "%s, %s", before, after);
	else
		table_cell(line, 0, "%s", before ?: after ?: "-");
	table_cell(line, 1, "%s", row->name);
}

static void add_lines(struct libscols_table *table, const struct compared_list *list,
		      const struct compared_row *row)
{
	bool is_named = false;

	for (size_t i = 0; list->figures[i].key; i++) {
		const struct compared_figure *figure = &list->figures[i];
		struct libscols_line *line;

		if (!is_shown(figure, row->values[i]))
			continue;
		line = table_row(table, NULL);
		if (!is_named)
			name_row(line, row);
		is_named = true;
		table_cell(line, 2, "%s", figure->label);
		compared_put_cells(line, 3, figure->unit, row->values[i]);
	}
}

static void print_list(FILE *out, const struct verbs_comparison *comparison, size_t index)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, index == LIST_VERBS ? "DEVICE" : "FUNCTION", 0);
	table_column(table, index == LIST_VERBS ? "VERB" : "FIRMWARE COMMAND", 0);
	compared_add_columns(table);
	array_for_each_pointer(row, &comparison->lists[index].rows)
		add_lines(table, &compared_lists[index], row);
	fputc('\n', out);
	table_print(table);
}

void verbs_comparison_print(FILE *out, const struct verbs_comparison *comparison)
{
	compared_runs_print(out, &comparison->runs);
	if (!comparison->lists[LIST_VERBS].rows.count)
		print_line(out, "Neither has a verb.");
	for (size_t index = 0; index < COMPARED_LISTS; index++)
		if (comparison->lists[index].rows.count)
			print_list(out, comparison, index);
}

struct json_object *verbs_comparison_json(const struct verbs_comparison *comparison)
{
	struct json_object *document = compared_runs_json(&comparison->runs, "trace verbs");

	for (size_t index = 0; index < COMPARED_LISTS; index++) {
		const struct compared_list *list = &compared_lists[index];
		struct json_object *rows = json_put_array(document, list->key);

		array_for_each_pointer(row, &comparison->lists[index].rows) {
			struct json_object *item = json_append_object(rows);

			compared_put_texts(json_put_object(item, list->place_key), row->places);
			json_put_text(item, list->name_key, row->name);
			for (size_t i = 0; list->figures[i].key; i++)
				compared_put_values(json_put_object(item, list->figures[i].key),
						    row->values[i]);
		}
	}
	return document;
}
