// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/processes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/cleanup.h"

bool is_failure(int err)
{
	return err && err != -ENOENT && err != -ESRCH;
}

/* The links of a task that has just been reaped give EACCES, as if we lacked the right. */
static bool is_gone(int folder, const char *name)
{
	struct stat status;

	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) && !is_failure(-errno);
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
		if (isdigit((unsigned char)entry->d_name[0]) &&
		    is_failure(visit(fd, entry->d_name, context)))
			failures += !is_gone(fd, entry->d_name);
	return failures;
}
