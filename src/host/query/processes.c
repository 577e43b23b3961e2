// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/processes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/parse.h"

bool proc_is_failure(int err)
{
	return err && err != -ENOENT && err != -ESRCH;
}

/* The links of a task that has just been reaped give EACCES, as if we lacked the right. */
static bool is_gone(int folder, const char *name)
{
	struct stat status;

	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) && !proc_is_failure(-errno);
}

uint64_t proc_for_each_numbered(int parent, const char *path,
				int (*visit)(int folder, const char *number, void *context),
				void *context)
{
	int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSEDIR DIR *entries = NULL;
	uint64_t failures = 0;

	if (fd < 0)
		return proc_is_failure(-errno);
	entries = must_exist(fdopendir(fd));
	for (;;) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(entries);
		if (!entry)
			return failures + proc_is_failure(-errno);
		if (isdigit((unsigned char)entry->d_name[0]) &&
		    proc_is_failure(visit(fd, entry->d_name, context)))
			failures += !is_gone(fd, entry->d_name);
	}
}

uint64_t proc_for_each_thread(int proc, const char *pid,
			      int (*visit)(int folder, const char *number, void *context),
			      void *context)
{
	AUTO_FREE char *threads = xasprintf("%s/task", pid);
	struct stat status;

	/* It has two links, and one for each thread. Most processes then need no listing. */
	if (!fstatat(proc, threads, &status, 0) && status.st_nlink == 3)
		return proc_is_failure(visit(proc, pid, context)) && !is_gone(proc, pid);
	return proc_for_each_numbered(proc, threads, visit, context);
}

int proc_stat_descriptor(int folder, const char *number, struct statx *status)
{
	char target[2];

	if (!statx(folder, number, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, status))
		return 0;
	/* FUSE refuses even root, and a stale file fails too. Neither is a device or a namespace.
	 */
	*status = (struct statx){ 0 };
	return errno == ENOMEM || readlinkat(folder, number, target, sizeof(target)) < 0 ? -errno :
											   0;
}

struct table_walk {
	int (*visit)(int folder, const char *number, void *context);
	void *context;
	uint64_t first, last; /* threads whose tables have been walked */
};

static bool shares_table(uint64_t thread, uint64_t other)
{
	return other && !syscall(SYS_kcmp, (pid_t)thread, (pid_t)other, KCMP_FILES, 0, 0);
}

/*
 * Since Linux 6.2 the folder's size is the number of descriptors, which spares listing that of each
 * kernel thread. Before, it is 0 even for our own.
 */
static bool is_empty_table(int threads, const char *path)
{
	static off_t own_size = -1;
	struct stat status;

	if (own_size < 0)
		own_size = stat("/proc/self/fd", &status) ? 0 : status.st_size;
	return own_size && !fstatat(threads, path, &status, 0) && !status.st_size;
}

static int walk_table(int threads, const char *number, void *context)
{
	AUTO_FREE char *path = xasprintf("%s/fd", number);
	struct table_walk *walk = context;
	uint64_t thread = 0;

	parse_u64(number, &thread);
	if (shares_table(thread, walk->first) || shares_table(thread, walk->last))
		return 0;
	*(walk->first ? &walk->last : &walk->first) = thread;
	if (is_empty_table(threads, path))
		return 0;
	return proc_for_each_numbered(threads, path, walk->visit, walk->context) ? -EACCES : 0;
}

uint64_t proc_for_each_descriptor(int proc, const char *pid,
				  int (*visit)(int folder, const char *number, void *context),
				  void *context)
{
	return proc_for_each_thread(proc, pid, walk_table, &(struct table_walk){ visit, context });
}
