// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/owners.h"

#include "base/units.h"

void frames_append(struct buffer *frames, const char *symbol, const char *module)
{
	buffer_puts(frames, " ");
	buffer_puts(frames, symbol);
	if (module) {
		buffer_puts(frames, " [");
		buffer_puts(frames, module);
		buffer_puts(frames, "]");
	}
	buffer_puts(frames, "\n");
}

static const char *first_module(struct arena *arena, const char *frames)
{
	const char *mark = strstr(frames, " [");

	if (!mark)
		return *frames ? OWNER_KERNEL : OWNER_UNKNOWN;
	return arena_memdup(arena, mark + 2, strcspn(mark + 2, "]\n"));
}

struct owner_stack *owners_stack(struct owners *owners, const char *frames)
{
	struct owner_stack *stack = map_get(&owners->stacks_by_frames, frames);

	if (stack)
		return stack;
	stack = arena_new(&owners->arena, struct owner_stack);
	stack->frames = arena_strdup(&owners->arena, frames);
	for (; frames[stack->size]; stack->size++)
		stack->depth += frames[stack->size] == '\n';
	stack->module = first_module(&owners->arena, frames);
	map_put(&owners->stacks_by_frames, stack->frames, stack);
	*array_push(&owners->arena, &owners->stacks) = stack;
	return stack;
}

void owner_stack_add(struct owner_stack *stack, uint64_t bytes, uint64_t allocations)
{
	stack->bytes = add_saturating(stack->bytes, bytes);
	stack->allocations = add_saturating(stack->allocations, allocations);
}

static int compare_stacks(const void *left, const void *right)
{
	const struct owner_stack *a = *(struct owner_stack *const *)left;
	const struct owner_stack *b = *(struct owner_stack *const *)right;

	if (a->bytes != b->bytes)
		return a->bytes < b->bytes ? 1 : -1;
	return strcmp(a->frames, b->frames);
}

static int compare_modules(const void *left, const void *right)
{
	const struct owner *a = *(struct owner *const *)left;
	const struct owner *b = *(struct owner *const *)right;

	if (a->bytes != b->bytes)
		return a->bytes < b->bytes ? 1 : -1;
	return strcmp(a->module, b->module);
}

void owners_sum(struct owners *owners)
{
	CLEANUP(map_release) struct map by_module = { 0 };

	array_sort(&owners->stacks, compare_stacks);
	while (owners->stacks.count && !owners->stacks.items[owners->stacks.count - 1]->bytes)
		owners->stacks.count--;

	array_for_each_pointer(stack, &owners->stacks) {
		struct owner *owner = map_get(&by_module, stack->module);

		if (!owner) {
			owner = arena_new(&owners->arena, struct owner);
			owner->module = stack->module;
			map_put(&by_module, owner->module, owner);
			*array_push(&owners->arena, &owners->modules) = owner;
		}
		owner->bytes = add_saturating(owner->bytes, stack->bytes);
		owner->allocations = add_saturating(owner->allocations, stack->allocations);
		owner->stacks++;
		owners->total_bytes = add_saturating(owners->total_bytes, stack->bytes);
	}
	array_sort(&owners->modules, compare_modules);
}

void owners_release(struct owners *owners)
{
	map_release(&owners->stacks_by_frames);
	arena_release(&owners->arena);
	*owners = (struct owners){ 0 };
}
