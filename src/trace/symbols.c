// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/symbols.h"

#include <errno.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

/* No function is this long. An address further on is in code that kallsyms does not list. */
#define LONGEST_FUNCTION (128 * KIB)
#define KALLSYMS_LIMIT (256 * MIB)

/* "ffffffffc0a01000 t frwr_map	[rpcrdma]" */
static bool parse_line(char *line, struct symbol *symbol)
{
	const char *address = next_word(&line), *type = next_word(&line);
	char *module;

	if (!type || !strchr("tTwW", type[0]))
		return false;
	symbol->name = next_word(&line);
	module = next_word(&line);
	if (starts_with(module, "[") && ends_with(module, "]")) {
		module[strlen(module) - 1] = '\0';
		symbol->module = module + 1;
	}
	return symbol->name && !parse_hex(address, &symbol->address) && symbol->address;
}

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

int symbols_parse(struct symbols *symbols, struct error *error)
{
	for_each_line(line, buffer_text(&symbols->text)) {
		struct symbol symbol = { 0 };

		if (parse_line(line, &symbol))
			*array_push(NULL, &symbols->table) = symbol;
	}
	if (!symbols->table.count)
		return error_set(
			error, -EPERM,
			"/proc/kallsyms hides its addresses: it takes CAP_SYSLOG and kernel.kptr_restrict below 2");
	array_sort(&symbols->table, compare_addresses);
	return 0;
}

static void note_newest_module(struct symbols *symbols)
{
	AUTO_FCLOSE FILE *modules = fopen("/proc/modules", "re");

	if (!modules || !fgets(symbols->newest_module, sizeof(symbols->newest_module), modules))
		symbols->newest_module[0] = '\0';
}

int symbols_load(struct symbols *symbols, struct error *error)
{
	int err;

	note_newest_module(symbols);
	err = file_read("/proc/kallsyms", KALLSYMS_LIMIT, &symbols->text, error);
	return err ?: symbols_parse(symbols, error);
}

void symbols_refresh(struct symbols *symbols)
{
	struct symbols fresh = { 0 };

	note_newest_module(&fresh);
	if (streq(fresh.newest_module, symbols->newest_module) || symbols_load(&fresh, NULL)) {
		symbols_release(&fresh);
		return;
	}
	symbols_release(symbols);
	*symbols = fresh;
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *table = symbols->table.items;
	size_t low = 0, high = symbols->table.count;

	/* A call that ends a function returns to the next one's first byte. */
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - table[low - 1].address <= LONGEST_FUNCTION ? &table[low - 1] : NULL;
}

bool symbol_is_tracing(const struct symbol *symbol)
{
	return streq(symbol->module, "bpf") || starts_with(symbol->module, "__builtin__") ||
	       starts_with(symbol->name, "bpf_trace_run") ||
	       starts_with(symbol->name, "bpf_get_stack") ||
	       starts_with(symbol->name, "__bpf_trace_") ||
	       starts_with(symbol->name, "__traceiter_");
}

void symbols_release(struct symbols *symbols)
{
	buffer_release(&symbols->text);
	free(TAKE(symbols->table.items));
	symbols->table.count = 0;
}
