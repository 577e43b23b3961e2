// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Devices are matched by number, since a container has its own /dev. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/record.h"
#include "base/text.h"
#include "host/query/processes.h"
#include "host/query/queries.h"
#include "host/query/tally.h"

struct scan {
	struct buffer *out;
	struct tally wanted, found;
	bool mappings;
	const char *pid;
	uint64_t processes;
};

static int check_file(int folder, const char *name, void *context)
{
	struct scan *scan = context;
	AUTO_FREE char *device = NULL;
	struct statx status;
	int err = proc_stat_descriptor(folder, name, &status);

	if (err || !S_ISCHR(status.stx_mode))
		return err;
	device = xasprintf("%u:%u", status.stx_rdev_major, status.stx_rdev_minor);
	if (map_get(&scan->wanted.by_key, device) && tally_add(&scan->found, device, NULL)) {
		record_begin(scan->out, "holder");
		record_text(scan->out, "device", device);
		record_text(scan->out, "pid", scan->pid);
		record_end(scan->out);
	}
	return 0;
}

static int check_mappings(int proc, const char *pid, struct scan *scan)
{
	AUTO_FREE char *path = xasprintf("%s/map_files", pid);
	int fd = openat(proc, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSEDIR DIR *entries = NULL;

	if (fd < 0)
		return -errno;
	entries = must_exist(fdopendir(fd));
	for (const struct dirent *entry; (entry = readdir(entries));)
		check_file(fd, entry->d_name, scan);
	return 0;
}

static int check_process(int proc, const char *pid, void *context)
{
	struct scan *scan = context;
	int err;

	scan->pid = pid;
	scan->processes++;
	err = proc_for_each_descriptor(proc, pid, check_file, scan) ? -EACCES : 0;
	if (!err && scan->mappings)
		err = check_mappings(proc, pid, scan);
	tally_release(&scan->found);
	return err;
}

int query_holders(const char *argument, struct buffer *out)
{
	AUTO_FREE char *list = xstrdup(argument);
	struct scan scan = { out, .mappings = ends_with(argument, "maps") };
	uint64_t unreadable;
	char *rest = list;

	for (const char *device; (device = strsep(&rest, ","));)
		tally_add(&scan.wanted, device, NULL);
	unreadable = proc_for_each_numbered(AT_FDCWD, "/proc", check_process, &scan);
	tally_release(&scan.wanted);
	record_begin(out, "scan");
	record_number(out, "processes", scan.processes);
	record_number(out, "unreadable", unreadable);
	record_end(out);
	return scan.processes ? 0 : -ENOENT;
}
