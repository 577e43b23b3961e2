// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/processes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "base/alloc.h"
#include "base/cleanup.h"

static bool is_failure(int err)
{
	return err && err != -ENOENT && err != -ESRCH;
}

uint64_t for_each_numbered(int parent, const char *path,
			   int (*visit)(int folder, const char *number, void *context),
			   void *context)
{
	int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSEDIR DIR *entries = NULL;
	uint64_t failures = 0;

	if (fd < 0)
		return is_failure(-errno);
	entries = must_exist(fdopendir(fd));
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (isdigit((unsigned char)entry->d_name[0]))
			failures += is_failure(visit(fd, entry->d_name, context));
	return failures;
}
