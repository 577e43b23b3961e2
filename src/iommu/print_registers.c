// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Every field of every register, with a column for each set of units that are alike. */
#include <inttypes.h>

#include "base/text.h"
#include "common/table.h"
#include "iommu/print.h"
#include "machine/iommu/decode.h"

/* The first of each set of units with the same registers, by its index in the state. */
struct kinds {
	size_t *items;
	size_t count;
};

char *iommu_unit_label(const struct iommu_state *state, size_t index)
{
	const char *name = state->units.items[index]->name;

	return name ? xstrdup(name) : xasprintf("unit %zu", index + 1);
}

static bool is_first_of_its_kind(const struct iommu_state *state, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (iommu_same_registers(state->units.items[i], state->units.items[index]))
			return false;
	return true;
}

static void render_unknown_bits(FILE *out, const struct iommu_unit *unit)
{
	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		AUTO_BUFFER struct buffer numbers = { 0 };

		for (uint64_t bits = iommu_unknown_bits(unit, which); bits; bits &= bits - 1)
			buffer_join(&numbers, ", ", "%d", __builtin_ctzll(bits));
		if (numbers.size)
			print_wrapped(out, "  ", "unknown bits set in %s: %s",
				      iommu_layouts[which].name, numbers.data);
	}
}

static void render_words(FILE *out, const struct iommu_state *state, size_t index)
{
	const struct iommu_unit *unit = state->units.items[index];
	struct strings flags = iommu_flags(unit);
	AUTO_BUFFER struct buffer labels = { 0 };
	AUTO_BUFFER struct buffer words = { 0 };

	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++)
		if (unit->registers[which].known)
			buffer_join(&words, ", ", "%s 0x%" PRIx64, iommu_layouts[which].name,
				    unit->registers[which].value);
	if (words.size && unit->version)
		buffer_join(&words, ", ", "version %s", unit->version);
	for (size_t i = index; words.size && i < state->units.count; i++) {
		AUTO_FREE char *label = iommu_unit_label(state, i);
		struct fact address = state->units.items[i]->address;

		if (!iommu_same_registers(unit, state->units.items[i]))
			continue;
		buffer_join(&labels, ", ", "%s", label);
		if (address.known)
			buffer_printf(&labels, " at 0x%" PRIx64, address.value);
	}
	if (words.size) {
		fputc('\n', out);
		print_wrapped(out, "", "%s:", labels.data);
		print_wrapped(out, "  ", "%s", words.data);
	}
	buffer_truncate(&words, 0);
	array_for_each_pointer(flag, &flags)
		buffer_join(&words, " ", "%s", flag);
	free(flags.items);
	if (words.size)
		print_wrapped(out, "  flags: ", "%s", words.data);
	render_unknown_bits(out, unit);
}

static void add_field_row(struct libscols_table *table, const struct iommu_state *state,
			  const struct kinds *kinds, enum iommu_register which,
			  const struct register_field *field)
{
	bool differs = iommu_bits_differ(state, which, field_mask(field));
	struct libscols_line *row = table_row(table, NULL);
	AUTO_BUFFER struct buffer meaning = { 0 };
	size_t column = 2;
	uint64_t word = 0;

	table_cell(row, 0, "%s%s", field->name, differs ? " *" : "");
	if (field->high == field->low)
		table_cell(row, 1, "%u", field->low);
	else
		table_cell(row, 1, "%u:%u", field->high, field->low);
	array_for_each(index, kinds) {
		word = state->units.items[*index]->registers[which].value;
		table_cell(row, column++, "%" PRIu64, field_value(field, word));
	}
	if (differs) {
		table_tone(row, 0, TONE_WARNING);
		buffer_puts(&meaning, field->meaning);
	} else {
		field_describe(field, word, &meaning);
	}
	table_cell(row, column, "%s", meaning.data);
}

static void render_register(FILE *out, const struct iommu_state *state, const struct kinds *all,
			    enum iommu_register which, struct arena *arena)
{
	const struct register_layout *layout = &iommu_layouts[which];
	AUTO_TABLE struct libscols_table *table = table_new(out);
	struct kinds kinds = { 0 };

	table_column(table, layout->name, 0);
	table_column(table, "BITS", SCOLS_FL_RIGHT);
	array_for_each(index, all) {
		AUTO_FREE char *label = iommu_unit_label(state, *index);

		if (!state->units.items[*index]->registers[which].known)
			continue;
		*array_push(arena, &kinds) = *index;
		table_column(table, all->count > 1 ? label : "VALUE", SCOLS_FL_RIGHT);
	}
	if (!kinds.count)
		return;
	table_column(table, "MEANING", 0);
	for (const struct register_field *field = layout->fields; field->name; field++)
		add_field_row(table, state, &kinds, which, field);
	fputc('\n', out);
	table_print(table);
}

static bool has_registers(const struct iommu_state *state)
{
	array_for_each_pointer(unit, &state->units)
		for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++)
			if (unit->registers[which].known)
				return true;
	return false;
}

void render_iommu_registers(FILE *out, const struct iommu_state *state, bool verbose)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct strings differences = iommu_differences(state, &arena);
	AUTO_BUFFER struct buffer names = { 0 };
	struct kinds kinds = { 0 };

	for (size_t i = 0; i < state->units.count; i++) {
		if (!is_first_of_its_kind(state, i))
			continue;
		*array_push(&arena, &kinds) = i;
		if (verbose)
			render_words(out, state, i);
	}
	array_for_each_pointer(name, &differences)
		buffer_join(&names, ", ", "%s", name);
	if (names.size) {
		fputc('\n', out);
		print_wrapped(out, "", "The units differ%s in %s.", verbose ? " (*)" : "",
			      names.data);
	}
	if (verbose) {
		for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++)
			render_register(out, state, &kinds, which, &arena);
	} else if (has_registers(state)) {
		fputc('\n', out);
		print_wrapped(out, "", "Add -v for the registers, field by field.");
	}
}
