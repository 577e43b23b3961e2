// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Puts the query "btf-member/ARGUMENT" to the running kernel. */
#include "host/host.h"

int main(int argc, char **argv)
{
	AUTO_HOST struct host *host = host_open_live(NULL);

	for (int i = 1; i < argc; i++) {
		AUTO_FREE char *records = NULL;

		fputs(host_query(host, &records, "btf-member/%s", argv[i]) ? "unknown\n" : records,
		      stdout);
	}
	return 0;
}
