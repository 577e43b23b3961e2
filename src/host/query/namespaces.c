// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "host/backend.h"
#include "host/query/processes.h"
#include "host/query/tally.h"

struct search {
	struct namespace_walk *walk;
	struct tally seen; /* by the text of the link, such as net:[4026531840] */
	const char *pid;
	struct statx own; /* every namespace is a file of the same device */
};

/* Enters the namespace at `path`, unless it was seen before. */
static int try_namespace(struct search *search, int folder, const char *path, const char *id,
			 const char *label)
{
	AUTO_CLOSE int fd = -1;
	int err;

	if (!starts_with(id, "net:[") || map_get(&search->seen.by_key, id))
		return 0;
	fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	/* A descriptor may be of another kind of namespace, or may have been reused since. */
	if (ioctl(fd, NS_GET_NSTYPE) != CLONE_NEWNET)
		return 0;
	err = search->walk->visit(fd, label, search->walk->context);
	if (err)
		return err;
	tally_add(&search->seen, id, NULL);
	search->walk->found++;
	return 0;
}

/* By what it is open on: opened through a mount that has gone since, its link reads "/". */
static int try_descriptor(int folder, const char *path, void *context)
{
	struct search *search = context;
	char id[32], label[32];
	struct statx status;
	int err = proc_stat_descriptor(folder, path, &status);

	if (!err && S_ISSOCK(status.stx_mode) && search->walk->visit_socket)
		search->walk->visit_socket(status.stx_ino, search->pid, search->walk->context);
	if (err || status.stx_dev_major != search->own.stx_dev_major ||
	    status.stx_dev_minor != search->own.stx_dev_minor)
		return err;
	snprintf(id, sizeof(id), "net:[%" PRIu64 "]", (uint64_t)status.stx_ino);
	snprintf(label, sizeof(label), "of pid %s", search->pid);
	return try_namespace(search, folder, path, id, label);
}

/* mountinfo writes white space and backslashes in octal. */
static void unescape_mount_point(char *path)
{
	char *out = path;

	for (const char *at = path; *at; out++) {
		if (at[0] == '\\' && strspn(at + 1, "01234567") >= 3) {
			*out = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 4;
		} else {
			*out = *at++;
		}
	}
	*out = '\0';
}

/* A line has: id, parent, device, root, mount point. The root of an nsfs mount names its namespace.
 */
static int try_mount(struct search *search, int proc, const char *pid, char *line)
{
	AUTO_FREE char *path = NULL;
	char *id = NULL, *point;

	for (int field = 0; field < 4; field++)
		id = next_word(&line);
	point = next_word(&line);
	if (!point || !starts_with(id, "net:["))
		return 0;
	unescape_mount_point(point);
	path = xasprintf("%s/root%s", pid, point);
	return try_namespace(search, proc, path, id, last_component(point));
}

static int try_mounts(int proc, const char *pid, void *context)
{
	AUTO_FREE char *link = xasprintf("%s/ns/mnt", pid);
	AUTO_FREE char *path = xasprintf("%s/mountinfo", pid);
	AUTO_BUFFER struct buffer id = { 0 };
	AUTO_BUFFER struct buffer mounts = { 0 };
	struct search *search = context;
	int err = fetch_link_at(proc, link, &id);

	if (err || !tally_add(&search->seen, id.data, NULL))
		return err;
	err = fetch_file_at(proc, path, 0, &mounts);
	if (err)
		return err == -EINVAL ? -ESRCH : err;
	for_each_line(line, mounts.data) {
		int result = try_mount(search, proc, pid, line);

		if (result && result != -ENOENT)
			err = result;
	}
	return err;
}

/* Each thread has its own namespaces, and a main thread that has ended has none. */
static int try_thread(int threads, const char *tid, void *context)
{
	AUTO_FREE char *path = xasprintf("%s/ns/net", tid);
	int err = try_mounts(threads, tid, context);

	return proc_is_failure(err) ? err : try_descriptor(threads, path, context);
}

static int try_process(int proc, const char *pid, void *context)
{
	struct search *search = context;

	search->pid = pid;
	if (proc_for_each_thread(proc, pid, try_thread, search) ||
	    proc_for_each_descriptor(proc, pid, try_descriptor, search))
		return -EACCES;
	return 0;
}

void namespaces_walk(struct namespace_walk *walk)
{
	AUTO_CLOSE int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_BUFFER struct buffer own = { 0 };
	struct search search = { walk };

	if (proc < 0 || fetch_link_at(proc, "self/ns/net", &own) ||
	    proc_stat_descriptor(proc, "self/ns/net", &search.own) || !search.own.stx_ino) {
		walk->unreadable++;
		return;
	}
	tally_add(&search.seen, own.data, NULL);
	/* Our own mounts first, so that a namespace is called by the name that `ip netns` gave it.
	 */
	walk->unreadable += try_mounts(proc, "self", &search) != 0;
	walk->unreadable += proc_for_each_numbered(proc, ".", try_process, &search);
	tally_release(&search.seen);
}

int namespace_open_home(void)
{
	int fd = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	int err = fd < 0 || setns(fd, CLONE_NEWNET) ? -errno : 0;

	if (err && fd >= 0)
		close(fd);
	return err ?: fd;
}

int namespace_work_in(int namespace_fd, int home_fd, int (*work)(void *context), void *context)
{
	int err;

	if (setns(namespace_fd, CLONE_NEWNET))
		return -errno;
	err = work(context);
	/* Every later answer would be about the wrong namespace. The parent starts another child.
	 */
	if (setns(home_fd, CLONE_NEWNET))
		_exit(EXIT_FAILURE);
	return err;
}
