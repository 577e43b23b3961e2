// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Nothing in /proc or netlink says which context a descriptor is open on. The kernel's memory does.
 */
#include <fcntl.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/words.h"
#include "bpf/walk/kernel.h"
#include "config.h"
#include "host/query/processes.h"
#include "host/query/queries.h"

enum {
	PROC_INODE,
	PROC_PID,
	PID_TASKS,
	TASK_LINKS,
	TASK_GROUP,
	TASK_FILES,
	FILES_TABLE,
	TABLE_FILES,
	FILE_INODE,
	FILE_DATA,
	INODE_DEVICE,
	VERBS_CONTEXT,
	CONTEXT_FILE,
	CONTEXT_NUMBER,
	CONTEXT_TASK,
	FIELDS,
};

struct scan {
	struct buffer *out;
	struct strings wanted;
	const char *pid;
	struct kernel *kernel; /* NULL if its memory cannot be read */
	struct field fields[FIELDS];
};

#if HAVE_BPF
static const struct path paths[FIELDS] = {
	[PROC_INODE] = { "proc_inode", "vfs_inode", FIELD_STRUCT },
	[PROC_PID] = { "proc_inode", "pid", FIELD_POINTER },
	[PID_TASKS] = { "pid", "tasks", FIELD_ARRAY },
	[TASK_LINKS] = { "task_struct", "pid_links", FIELD_ARRAY },
	[TASK_GROUP] = { "task_struct", "signal", FIELD_POINTER },
	[TASK_FILES] = { "task_struct", "files", FIELD_POINTER },
	[FILES_TABLE] = { "files_struct", "fdt", FIELD_POINTER },
	[TABLE_FILES] = { "fdtable", "fd", FIELD_POINTER },
	[FILE_INODE] = { "file", "f_inode", FIELD_POINTER },
	[FILE_DATA] = { "file", "private_data", FIELD_POINTER },
	[INODE_DEVICE] = { "inode", "i_rdev", FIELD_NUMBER },
	[VERBS_CONTEXT] = { "ib_uverbs_file", "ucontext", FIELD_POINTER },
	[CONTEXT_FILE] = { "ib_ucontext", "ufile", FIELD_POINTER },
	[CONTEXT_NUMBER] = { "ib_ucontext", "res.id", FIELD_NUMBER },
	[CONTEXT_TASK] = { "ib_ucontext", "res.task", FIELD_POINTER },
};

static void open_kernel(struct scan *scan)
{
	if (!kernel_open(&scan->kernel, NULL) &&
	    kernel_resolve(scan->kernel, "ib_uverbs", paths, FIELDS, scan->fields, NULL))
		kernel_close(TAKE(scan->kernel));
}

static void close_kernel(struct scan *scan)
{
	if (scan->kernel)
		kernel_close(scan->kernel);
}

/* The inode of a folder in /proc/PID holds the pid, whose first list leads to its thread. */
static uint64_t find_task(struct walk *walk, uint64_t folder)
{
	uint64_t inode = walk_container(walk, walk_follow(walk, folder, FILE_INODE), PROC_INODE);
	uint64_t tasks = walk_member(walk, walk_follow(walk, inode, PROC_PID), PID_TASKS);

	return walk_container(walk, walk_read_slot(walk, tasks, 0, PROC_PID), TASK_LINKS);
}

static void record_context(struct scan *scan, int folder, const char *number,
			   const struct statx *status)
{
	struct walk walk = { .memory = kernel_memory(scan->kernel), .fields = scan->fields };
	uint64_t task = find_task(&walk, kernel_find_file(scan->kernel, folder));
	uint64_t table = walk_follow(&walk, walk_follow(&walk, task, TASK_FILES), FILES_TABLE);
	uint64_t fd = 0, file, verbs, context, id;
	bool inherited;

	parse_u64(number, &fd);
	file = walk_read_slot(&walk, walk_follow(&walk, table, TABLE_FILES), fd, TABLE_FILES);
	verbs = walk_follow(&walk, file, FILE_DATA);
	context = walk_follow(&walk, verbs, VERBS_CONTEXT);
	id = walk_read(&walk, context, CONTEXT_NUMBER);
	/* The context keeps its thread's struct, and with it the group's, after they have ended. */
	inherited = walk_follow(&walk, walk_follow(&walk, context, CONTEXT_TASK), TASK_GROUP) !=
		    walk_follow(&walk, task, TASK_GROUP);
	/* The descriptor may have been closed, or its number taken again. */
	if (walk_read(&walk, walk_follow(&walk, file, FILE_INODE), INODE_DEVICE) !=
		    ((uint64_t)status->stx_rdev_major << 20 | status->stx_rdev_minor) ||
	    walk_read(&walk, context, CONTEXT_FILE) != verbs || !walk_ok(&walk))
		return;
	record_number(scan->out, "context", id);
	record_number(scan->out, "inherited", inherited);
}
#else
static void open_kernel(struct scan *scan)
{
}

static void close_kernel(struct scan *scan)
{
}

static void record_context(struct scan *scan, int folder, const char *number,
			   const struct statx *status)
{
}
#endif

static int check_file(int folder, const char *number, void *context)
{
	struct scan *scan = context;
	AUTO_FREE char *device = NULL;
	struct statx status;

	if (proc_stat_descriptor(folder, number, &status) || !S_ISCHR(status.stx_mode))
		return 0;
	device = xasprintf("%u:%u", status.stx_rdev_major, status.stx_rdev_minor);
	if (!strings_have(&scan->wanted, device))
		return 0;
	record_begin(scan->out, "file");
	record_text(scan->out, "device", device);
	record_text(scan->out, "pid", scan->pid);
	if (scan->kernel)
		record_context(scan, folder, number, &status);
	record_end(scan->out);
	return 0;
}

static int check_process(int proc, const char *pid, void *context)
{
	struct scan *scan = context;

	scan->pid = pid;
	proc_for_each_descriptor(proc, pid, check_file, scan);
	return 0;
}

int query_context_files(const char *argument, struct buffer *out)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct scan scan = { out, strings_split(&arena, argument, ",") };

	open_kernel(&scan);
	proc_for_each_numbered(AT_FDCWD, "/proc", check_process, &scan);
	close_kernel(&scan);
	return 0;
}
