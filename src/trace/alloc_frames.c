// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/alloc_frames.h"

#include "base/text.h"
#include "common/owners.h"

static bool in_text(const struct alloc_module *module, uint64_t address)
{
	return address - module->text.start - 1 < module->text.size;
}

static bool in_init_text(const struct alloc_module *module, uint64_t address)
{
	return !module->is_unload && address - module->init_text.start - 1 < module->init_text.size;
}

/* Whose the address was when the stack was recorded: the last to come, else the next to go. */
static const struct alloc_module *module_then(const struct module_history *history, size_t seen,
					      uint64_t address)
{
	for (size_t i = seen < history->count ? seen : history->count; i-- > 0;) {
		const struct alloc_module *module = &history->items[i];

		if (in_text(module, address) || in_init_text(module, address))
			return module;
	}
	for (size_t i = seen; i < history->count; i++)
		if (history->items[i].is_unload && in_text(&history->items[i], address))
			return &history->items[i];
	return NULL;
}

static void append_module_frame(const struct alloc_module *module, const struct symbol *symbol,
				uint64_t address, struct buffer *frames)
{
	const char *name = "(unloaded)";

	if (!in_text(module, address))
		name = "(init)";
	else if (symbol && streq(symbol->module, module->name) &&
		 symbol->address >= module->text.start)
		name = symbol->name;
	frames_append(frames, name, module->name);
}

void alloc_stack_frames(const struct alloc_stack *stack, const struct module_history *history,
			const struct symbols *symbols, struct buffer *frames)
{
	for (size_t i = 0; i < ALLOC_STACK_DEPTH && stack->addresses[i]; i++) {
		uint64_t address = stack->addresses[i];
		const struct alloc_module *module =
			module_then(history, stack->modules_seen, address);
		const struct symbol *symbol = symbols_find(symbols, address);

		if (module)
			append_module_frame(module, symbol, address, frames);
		else if (symbol && !symbol_is_tracing(symbol))
			frames_append(frames, symbol->name, symbol->module);
	}
}
