// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "common/table.h"
#include "machine/drivers/drivers.h"
#include "report/print.h"

enum {
	MOST_UNFOLDED = 4,
	WIDEST_DEFAULT_CELL = 20,
	TREE_INDENT = 2,
};

static void put_text(struct buffer *cell, const char *text)
{
	buffer_puts(cell, text ?: "unknown");
}

static void put_number(struct buffer *cell, struct fact fact)
{
	if (fact.known)
		buffer_printf(cell, "%" PRIu64, fact.value);
	else
		put_text(cell, NULL);
}

static void fill_name(struct buffer *cell, const struct function *function)
{
	put_text(cell, function->name);
}

static void fill_driver(struct buffer *cell, const struct function *function)
{
	if (!function_is_parked_whole(function))
		put_text(cell, function->driver);
}

static void fill_devices(struct buffer *cell, const struct function *function)
{
	array_for_each_pointer(device, &function->rdma_devices)
		buffer_join(cell, ",", "%s", device->name);
}

static void fill_ports(struct buffer *cell, const struct function *function)
{
	array_for_each_pointer(device, &function->rdma_devices)
		array_for_each(port, &device->ports)
			buffer_join(cell, ",", "%s", port->state ?: "unknown");
}

static void fill_rdma_use(struct buffer *cell, const struct function *function)
{
	bool parked = function->parked && !function->parked_came_back && !function->use.rdma;

	put_text(cell, parked ? "parked" : verdict_name(function->use.rdma));
}

static void fill_use(struct buffer *cell, const struct function *function)
{
	put_text(cell, function_is_parked_whole(function) ? "parked" :
							    verdict_name(function->use.function));
}

static void fill_memory(struct buffer *cell, const struct function *function)
{
	const struct reading *best = &function->memory.best;

	if (reading_has_figure(best) || !function_is_parked_whole(function))
		buffer_puts(cell, reading_figure(best, true).text);
	else if (function->saving.bytes.known)
		buffer_printf(cell, "saves %s", reading_figure(&function->saving, true).text);
}

static void fill_method(struct buffer *cell, const struct function *function)
{
	if (!function_is_parked_whole(function))
		put_text(cell, method_name(function->memory.best.method));
	else if (function->saving.bytes.known)
		put_text(cell, method_name(function->saving.method));
}

static void fill_bytes(struct buffer *cell, const struct function *function)
{
	put_number(cell, function->memory.best.bytes);
}

static void fill_pci(struct buffer *cell, const struct function *function)
{
	buffer_puts(cell, function->pci ?: "");
}

static void fill_netdevs(struct buffer *cell, const struct function *function)
{
	array_for_each_pointer(netdev, &function->netdevs)
		buffer_join(cell, ",", "%s", netdev->name);
}

static void fill_property(struct buffer *cell, const struct property *property,
			  const struct function *function)
{
	struct property_value value = property_get(property, function);
	AUTO_FREE char *text = property_describe(&value);

	buffer_puts(cell, text);
}

enum {
	COLUMN_FUNCTION,
	COLUMN_DRIVER,
	COLUMN_DEVICE,
	COLUMN_PORT,
	COLUMN_RDMA,
	COLUMN_USE,
	COLUMN_MEMORY,
	COLUMN_METHOD,
	DEFAULT_COLUMNS,
};

static const struct column {
	const char *name;
	void (*fill)(struct buffer *cell, const struct function *function);
	int flags;
	bool describes_group; /* it has a value in a folded line too */
	const char *help;
	const char *short_name;		 /* that --output also takes */
	const struct property *property; /* in place of `fill` */
} own_columns[] = {
	[COLUMN_FUNCTION] = { "FUNCTION", fill_name, SCOLS_FL_TREE, true,
			      "PCI address, or the name of what has none" },
	[COLUMN_DRIVER] = { "DRIVER", fill_driver, 0, true, "the driver bound to the function" },
	[COLUMN_DEVICE] = { "DEVICE", fill_devices, 0, false, "its RDMA devices" },
	[COLUMN_PORT] = { "PORT", fill_ports, 0, false, "the state of their ports" },
	[COLUMN_RDMA] = { "RDMA-USE", fill_rdma_use, 0, true, "is RDMA in use?", "RDMA" },
	[COLUMN_USE] = { "ANY-USE", fill_use, 0, true, "is the function in use at all?", "USE" },
	[COLUMN_MEMORY] = { "MEMORY", fill_memory, SCOLS_FL_RIGHT, true,
			    "host memory that it holds" },
	[COLUMN_METHOD] = { "METHOD", fill_method, 0, true, "where that figure comes from" },
	{ "BYTES", fill_bytes, SCOLS_FL_RIGHT, true, "the same memory in bytes" },
	{ "PCI", fill_pci, 0, false, "PCI address" },
	{ "NETDEV", fill_netdevs, 0, false, "its netdevs" },
};

/* The properties' columns follow our own. One past the last has no name. */
static struct column column_at(size_t index)
{
	if (index < ARRAY_SIZE(own_columns))
		return own_columns[index];
	index -= ARRAY_SIZE(own_columns);
	array_for_each_pointer(property, all_properties())
		if (property->column && !property->of_host && !index--)
			return (struct column){ property->column,
						.flags = property->type <= PROPERTY_BYTES ?
								 SCOLS_FL_RIGHT :
								 0,
						.help = property->help, .property = property };
	return (struct column){ 0 };
}

void report_list_columns(FILE *out)
{
	struct column column;

	fputs("\nColumns for --output:\n", out);
	for (size_t i = 0; (column = column_at(i)).name; i++)
		fprintf(out, "  %-10s %s\n", column.name, column.help);
}

static bool find_column(const char *name, size_t *index)
{
	struct column column;

	for (*index = 0; (column = column_at(*index)).name; ++*index)
		if (!strcasecmp(column.name, name) ||
		    !strcasecmp(column.short_name ?: column.name, name))
			return true;
	return false;
}

static void choose_defaults(struct report_style *style)
{
	for (style->column_count = 0; style->column_count < DEFAULT_COLUMNS; style->column_count++)
		style->columns[style->column_count] = style->column_count;
}

int report_choose_columns(struct report_style *style, const char *list, struct error *error)
{
	if (!style->column_count)
		choose_defaults(style);
	return columns_choose(list, find_column, style->columns, &style->column_count, error);
}

bool report_folds(const struct machine *machine, const struct function *function,
		  const struct report_style *style)
{
	return function->parent && function->parent->children.count > MOST_UNFOLDED &&
	       !style->all && !style->no_headings && !function->selected;
}

/* A stand-in for the folded children of one PF: the strongest verdicts, and the sum. */
static struct function *fold_children(struct arena *arena, const struct machine *machine,
				      const struct function *parent,
				      const struct report_style *style)
{
	struct function *group = arena_new(arena, struct function);
	struct reading *sum = &group->memory.best;
	AUTO_BUFFER struct buffer name = { 0 };
	size_t vfs = 0, subfunctions = 0;

	*sum = (struct reading){ METHOD_MEASURED, fact_known(0, NULL) };
	array_for_each_pointer(child, &parent->children) {
		const struct reading *best = &child->memory.best;

		if (!report_folds(machine, child, style))
			continue;
		++*(child->kind == FUNCTION_SUB ? &subfunctions : &vfs);
		group->driver = group->driver ?: child->driver;
		group->use.rdma = MAX(group->use.rdma, child->use.rdma);
		group->use.function = MAX(group->use.function, child->use.function);
		sum->method = MIN(sum->method, best->bytes.known ? best->method : METHOD_UNKNOWN);
		sum->bytes.value = add_saturating(sum->bytes.value, best->bytes.value);
		sum->bytes.known &= best->bytes.known;
		sum->low.known |= reading_is_lower_bound(best);
	}
	sum->low.known &= sum->bytes.known;
	if (vfs)
		buffer_join(&name, ",", "%zu VF%s", vfs, plural(vfs));
	if (subfunctions)
		buffer_join(&name, ",", "%zu SF%s", subfunctions, plural(subfunctions));
	group->name = arena_strdup(arena, name.data);
	return group->name ? group : NULL;
}

struct row {
	const struct function *function;
	bool is_child, is_group;
};

struct rows {
	struct arena arena;
	struct row *items;
	size_t count;
};

static void list_rows(struct rows *rows, const struct machine *machine,
		      const struct report_style *style)
{
	array_for_each_pointer(function, &machine->functions) {
		bool below_parent = function->parent && machine_shows(machine, function->parent);
		const struct function *group;

		if (!machine_shows(machine, function) || report_folds(machine, function, style))
			continue;
		*array_push(&rows->arena, rows) =
			(struct row){ function, below_parent && !style->no_headings };
		group = function->children.count ?
				fold_children(&rows->arena, machine, function, style) :
				NULL;
		if (group)
			*array_push(&rows->arena, rows) = (struct row){ group, true, true };
	}
}

/* For the caller to free. The default table cuts what would not fit; -o never does. */
static char *cell_text(const struct row *row, size_t index, bool cut)
{
	struct column column = column_at(index);
	AUTO_BUFFER struct buffer cell = { 0 };
	char *text;

	if (column.property && !row->is_group)
		fill_property(&cell, column.property, row->function);
	else if (!row->is_group || column.describes_group)
		column.fill(&cell, row->function);
	text = text_printable(cell.size ? cell.data : "-");
	if (cut && strlen(text) > WIDEST_DEFAULT_CELL)
		memcpy(text + WIDEST_DEFAULT_CELL - strlen("..."), "...", sizeof("..."));
	return text;
}

static size_t column_width(const struct rows *rows, size_t column)
{
	size_t width = strlen(own_columns[column].name);

	array_for_each(row, rows) {
		AUTO_FREE char *text = cell_text(row, column, true);
		AUTO_FREE char *shown = text_printable(text);

		width = MAX(width,
			    strlen(shown) +
				    (column == COLUMN_FUNCTION ? TREE_INDENT * row->is_child : 0));
	}
	return width;
}

static void fit_defaults(struct report_style *style, const struct rows *rows)
{
	static const size_t expendable[] = { COLUMN_PORT, COLUMN_DRIVER, COLUMN_DEVICE };
	size_t widths[DEFAULT_COLUMNS], total = 0;

	for (size_t column = 0; column < DEFAULT_COLUMNS; column++) {
		widths[column] = column_width(rows, column);
		total += widths[column] + (column > 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(expendable) && total > PAGE_WIDTH; i++) {
		total -= widths[expendable[i]] + 1;
		widths[expendable[i]] = 0;
	}
	for (size_t column = 0; column < DEFAULT_COLUMNS; column++)
		if (widths[column])
			style->columns[style->column_count++] = column;
}

static enum tone tone_of(size_t column, const char *text)
{
	if (column != COLUMN_RDMA && column != COLUMN_USE)
		return TONE_PLAIN;
	if (streq(text, "idle"))
		return TONE_WARNING;
	return streq_any(text, "busy", "parked") ? TONE_GOOD : TONE_PLAIN;
}

void render_function_table(FILE *out, const struct machine *machine,
			   const struct report_style *chosen)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);
	struct report_style style = *chosen;
	struct libscols_line *top = NULL;
	struct rows rows = { 0 };

	list_rows(&rows, machine, &style);
	if (!style.column_count)
		fit_defaults(&style, &rows);
	scols_table_enable_noheadings(table, style.no_headings);
	for (size_t i = 0; i < style.column_count; i++)
		table_column(table, column_at(style.columns[i]).name,
			     column_at(style.columns[i]).flags);
	array_for_each(row, &rows) {
		struct libscols_line *line = table_row(table, row->is_child ? top : NULL);

		for (size_t i = 0; i < style.column_count; i++) {
			AUTO_FREE char *text =
				cell_text(row, style.columns[i], !chosen->column_count);

			table_cell(line, i, "%s", text);
			table_tone(line, i, tone_of(style.columns[i], text));
		}
		top = row->is_child ? top : line;
	}
	table_print(table);
	arena_release(&rows.arena);
}
