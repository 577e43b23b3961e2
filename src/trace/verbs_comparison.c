// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/verbs_comparison.h"

#include <errno.h>
#include <math.h>

#include "base/text.h"
#include "base/words.h"
#include "bpf/verbs/names.h"

/* Twice the firmware commands that a trace can hold. */
#define MOST_ROWS 16384

const struct compared_list compared_lists[COMPARED_LISTS] = {
	[LIST_VERBS] = { "verbs",
			 "totals",
			 "device",
			 "verb",
			 {
				 { "calls", "calls", UNIT_COUNT },
				 { "errors", "errors", UNIT_COUNT },
				 { "bytes", "bytes", UNIT_BYTES },
				 { "total_ns", "total", UNIT_NANOSECONDS },
				 { "p50_ns", "p50", UNIT_NANOSECONDS },
				 { "p99_ns", "p99", UNIT_NANOSECONDS },
				 { "max_ns", NULL, UNIT_NANOSECONDS },
			 } },
	[LIST_FIRMWARE] = { "firmware",
			    "firmware",
			    "pci",
			    "command",
			    {
				    { "calls", "calls", UNIT_COUNT },
				    { "errors", "errors", UNIT_COUNT },
				    { "wait_ns", "wait", UNIT_NANOSECONDS },
				    { "service_ns", "service", UNIT_NANOSECONDS },
			    } },
};

static const char *find_lone_place(struct json_object *saved, const char *key)
{
	const char *lone = NULL;

	for (size_t i = 0; i < json_object_array_length(saved); i++) {
		const char *place = json_get_text(json_object_array_get_idx(saved, i), key);

		if (place && lone && !streq(place, lone))
			return NULL;
		lone = lone ?: place;
	}
	return lone;
}

static struct compared_row *find_row(struct verbs_comparison *comparison, size_t list,
				     const char *place, const char *name)
{
	const char *key = arena_printf(&comparison->arena, "%zu %zu %s%s", list,
				       strlen(place ?: ""), place ?: "", name);
	struct compared_row *row = map_get(&comparison->rows_by_key, key);

	if (row)
		return row;
	row = arena_new(&comparison->arena, struct compared_row);
	row->name = name;
	map_put(&comparison->rows_by_key, key, row);
	return *array_push(&comparison->arena, &comparison->lists[list].rows) = row;
}

static void read_figures(struct compared_row *row, const struct compared_list *list, enum side side,
			 struct json_object *saved)
{
	for (size_t i = 0; list->figures[i].key; i++) {
		struct fact value = json_get_count(saved, list->figures[i].key);

		row->values[i][side] = value;
		if (value.known && !verb_is_idle(row->name) &&
		    streq_any(list->figures[i].key, "total_ns", "wait_ns", "service_ns"))
			row->change_ns += (side == SIDE_AFTER ? 1 : -1) * (double)value.value;
	}
}

static int compare_changes(const void *a, const void *b)
{
	const struct compared_row *first = *(struct compared_row *const *)a;
	const struct compared_row *second = *(struct compared_row *const *)b;

	if (fabs(first->change_ns) != fabs(second->change_ns))
		return fabs(first->change_ns) > fabs(second->change_ns) ? -1 : 1;
	return strcmp(first->name, second->name);
}

static int read_list(struct verbs_comparison *comparison, size_t index, enum side side,
		     struct json_object *document, struct error *error)
{
	const struct compared_list *list = &compared_lists[index];
	struct json_object *saved = json_get(document, list->saved_key, json_type_array);
	const char *lone, *partner;

	if (!saved)
		return error_set(error, -EINVAL, "it lacks %s", list->saved_key);
	if (json_object_array_length(saved) > MOST_ROWS)
		return error_set(error, -EFBIG, "%s has more rows than the limit of %d",
				 list->saved_key, MOST_ROWS);
	lone = find_lone_place(saved, list->place_key);
	partner = lone ? comparison->lists[index].lone_place : NULL;
	comparison->lists[index].lone_place = lone;
	for (size_t i = 0; i < json_object_array_length(saved); i++) {
		struct json_object *item = json_object_array_get_idx(saved, i);
		const char *place = json_get_text(item, list->place_key);
		const char *name = json_get_text(item, list->name_key);
		struct compared_row *row;

		if (!name || !json_get_count(item, "calls").known)
			return error_set(error, -EINVAL, "a row of %s lacks its %s or its calls",
					 list->saved_key, list->name_key);
		row = find_row(comparison, index, place && partner ? partner : place, name);
		if (row->is_there[side])
			return error_set(error, -EINVAL, "%s is listed twice", name);
		row->is_there[side] = true;
		row->places[side] = place;
		read_figures(row, list, side, item);
	}
	array_sort(&comparison->lists[index].rows, compare_changes);
	return 0;
}

int verbs_comparison_read(struct verbs_comparison *comparison, enum side side,
			  struct json_object *document, struct error *error)
{
	if (!compared_runs_read(&comparison->runs, side, document))
		return error_set(error, -EINVAL, "it lacks seconds or lost_events");
	return read_list(comparison, LIST_VERBS, side, document, error) ?:
		       read_list(comparison, LIST_FIRMWARE, side, document, error);
}

void verbs_comparison_release(struct verbs_comparison *comparison)
{
	map_release(&comparison->rows_by_key);
	arena_release(&comparison->arena);
}
