// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A query, so that a snapshot holds one number and not the names of all mapped files. */
#include <errno.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/query/queries.h"

int query_mappings(const char *argument, struct buffer *out)
{
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *line = NULL;
	AUTO_FCLOSE FILE *maps = NULL;
	uint64_t pid, count = 0;
	size_t size = 0;

	if (parse_u64(argument, &pid))
		return -EINVAL;
	path = xasprintf("/proc/%" PRIu64 "/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return -errno;
	/* That page is listed, and is no mapping of the process's own. */
	while (getline(&line, &size, maps) > 0)
		count += !ends_with(line, " [vsyscall]\n");
	if (ferror(maps))
		return -errno;
	/* It has ended, or its main thread has. */
	if (!count)
		return -ESRCH;
	record_begin(out, "mappings");
	record_number(out, "count", count);
	record_end(out);
	return 0;
}
