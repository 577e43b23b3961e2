/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's code addresses, by name. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* NULL in the kernel itself */
};

/* Zeroed, it knows no symbol. */
struct symbols {
	struct buffer text;
	ARRAY(struct symbol) table;
	char newest_module[256]; /* its line in /proc/modules */
};

/* From /proc/kallsyms. -EPERM if the kernel hides the addresses. */
int symbols_load(struct symbols *symbols, struct error *error);
/* Loads them again if a module has come since. If that fails, the old ones stay. */
void symbols_refresh(struct symbols *symbols);
/* Like symbols_load(), from `symbols->text`. */
int symbols_parse(struct symbols *symbols, struct error *error);
/* The function that a return address leads back to, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
/* Whether the frame is on the stack only because of the tracer. */
bool symbol_is_tracing(const struct symbol *symbol);
void symbols_release(struct symbols *symbols);
#define AUTO_SYMBOLS CLEANUP(symbols_release)
