// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is the files of sos_commands/, each after a line "==> PLUGIN/FILE". */
#include "base/text.h"
#include "fuzz.h"
#include "host/capture/tree.h"

#define MARK "==> "

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char model[] = "name device=spares-the-search-of-pci.ids";
	AUTO_FREE char *text = xmemdup(data, size);
	struct backend *store = memory_store(), *tree;
	AUTO_HOST struct host *host = NULL;

	memory_add_folder(store, "sos_commands");
	memory_add_file(store, "queries/pci-name", model, strlen(model));
	for (char *at = strstr(text, MARK); at;) {
		AUTO_FREE char *path = xasprintf("sos_commands/%s", next_line(&at) + strlen(MARK));
		const char *contents = at ?: "";

		at = strstr(contents, MARK);
		memory_add_file(store, path, contents,
				at ? (size_t)(at - contents) : strlen(contents));
	}
	require(!tree_backend(store, &tree, NULL));
	host = host_new(tree, false);
	exercise(host);
	return 0;
}
