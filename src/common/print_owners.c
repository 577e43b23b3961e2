// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/print_owners.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "common/table.h"

static bool is_chosen(const struct owner_stack *stack, struct stack_choice choice)
{
	return !choice.module || streq(stack->module, choice.module);
}

static void print_modules(FILE *out, const struct owners *owners)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "OWNER", 0);
	table_column(table, "MEMORY", SCOLS_FL_RIGHT);
	table_column(table, "SHARE", SCOLS_FL_RIGHT);
	table_column(table, "ALLOCATIONS", SCOLS_FL_RIGHT);
	table_column(table, "STACKS", SCOLS_FL_RIGHT);
	array_for_each_pointer(owner, &owners->modules) {
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", owner->module);
		table_cell(row, 1, "%s", format_bytes(owner->bytes).text);
		table_cell(row, 2, "%.1f%%",
			   100 * (double)owner->bytes / (double)owners->total_bytes);
		if (owner->allocations)
			table_cell(row, 3, "%" PRIu64, owner->allocations);
		else
			table_cell(row, 3, "-");
		table_cell(row, 4, "%" PRIu64, owner->stacks);
	}
	table_print(table);
}

static void print_stack(FILE *out, const struct owner_stack *stack)
{
	AUTO_FREE char *frames = xstrdup(stack->frames);

	fputc('\n', out);
	print_toned(out, TONE_STRONG, "%s, %s", format_bytes(stack->bytes).text, stack->module);
	if (stack->allocations)
		fprintf(out, ", %" PRIu64 " allocation%s", stack->allocations,
			plural(stack->allocations));
	fputc('\n', out);
	if (!*frames)
		print_line(out, "  (no stack)");
	for_each_line(frame, frames)
		print_line(out, " %s", frame);
}

static bool is_allocator(const char *frame)
{
	return strstr(frame, "alloc") || strstr(frame, "slab") || strstr(frame, "get_free_page") ||
	       strstr(frame, "get_zeroed_page");
}

/* The owner's nearest frame. In the kernel's own stacks, the first above the allocators. */
static void print_caller(FILE *out, const struct owner_stack *stack)
{
	AUTO_FREE char *frames = xstrdup(stack->frames);
	bool in_module = strstr(frames, " [");
	const char *caller = " (no stack)";

	for_each_line(frame, frames) {
		caller = frame;
		if (in_module ? ends_with(frame, "]") : !is_allocator(frame))
			break;
	}
	print_line(out, "%10s %s", format_bytes(stack->bytes).text, caller);
}

void render_owners(FILE *out, const struct owners *owners, struct stack_choice choice)
{
	uint64_t chosen = 0, rest_bytes = 0;

	if (!owners->modules.count)
		return;
	print_modules(out, owners);
	array_for_each_pointer(stack, &owners->stacks) {
		if (!is_chosen(stack, choice))
			continue;
		if (choice.brief && choice.top && !chosen)
			fputs("\nThe largest stacks, by the function that allocated (-v prints them whole):\n",
			      out);
		if (chosen++ < choice.top)
			(choice.brief ? print_caller : print_stack)(out, stack);
		else
			rest_bytes = add_saturating(rest_bytes, stack->bytes);
	}
	if (choice.top && chosen > choice.top)
		fprintf(out, "\n%s more in %" PRIu64 " smaller stack%s.\n",
			format_bytes(rest_bytes).text, chosen - choice.top,
			plural(chosen - choice.top));
}

/* Bytes come from at least one allocation, so none means that the source does not count them. */
static void json_put_share(struct json_object *object, const char *module, uint64_t bytes,
			   uint64_t allocations)
{
	json_put_text(object, "module", module);
	json_put_u64(object, "bytes", bytes);
	json_put_u64_or_null(object, "allocations", allocations, allocations);
}

static void json_append_stack(struct json_object *stacks, const struct owner_stack *stack)
{
	struct json_object *object = json_append_object(stacks), *list;
	AUTO_FREE char *frames = xstrdup(stack->frames);

	json_put_share(object, stack->module, stack->bytes, stack->allocations);
	list = json_put_array(object, "frames");
	for_each_line(frame, frames)
		json_append(list, json_text(trim(frame)));
}

void json_put_owners(struct json_object *document, const struct owners *owners,
		     struct stack_choice choice)
{
	struct json_object *modules, *stacks;

	json_put_u64(document, "total_bytes", owners->total_bytes);
	modules = json_put_array(document, "owners");
	array_for_each_pointer(owner, &owners->modules) {
		struct json_object *object = json_append_object(modules);

		json_put_share(object, owner->module, owner->bytes, owner->allocations);
		json_put_u64(object, "stacks", owner->stacks);
	}
	stacks = json_put_array(document, "stacks");
	array_for_each_pointer(stack, &owners->stacks)
		if (is_chosen(stack, choice) && json_object_array_length(stacks) < choice.top)
			json_append_stack(stacks, stack);
}
