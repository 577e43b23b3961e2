// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_SYMBOLS struct symbols symbols = { 0 };

	buffer_append(&symbols.text, data, size);
	if (!symbols_parse(&symbols, NULL))
		array_for_each(symbol, &symbols.table)
			symbols_find(&symbols, symbol->address + 1);
	return 0;
}
