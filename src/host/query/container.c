// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/container.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/stat.h>

#include "base/text.h"
#include "bpf/available.h"
#include "host/backend.h"

/* Fixed in the kernel's include/linux/proc_ns.h. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU
#define INITIAL_USER_NAMESPACE 0xeffffffdU

static const struct {
	const char *path;
	bool shows_users; /* or else only figures */
} host_folders[] = {
	{ "/sys/kernel/config", true },	   { "/sys/kernel/debug", false },
	{ "/sys/kernel/security", false }, { "/etc/rdmacost", true },
	{ "/run/rdmacost", true },	   { "/var/lib/rdmacost", false },
};

static bool has_left(const char *namespace, ino_t initial)
{
	struct stat status;

	return !stat(namespace, &status) && status.st_ino != initial;
}

/* The initial network namespace has no fixed number before Linux 6.18, but it alone has this. */
static bool has_left_host_network(void)
{
	return access("/proc/sys/net/core/netdev_max_backlog", F_OK) && errno == ENOENT;
}

/* The device and the folder on it that a process has for "/". Anyone may read a mountinfo. */
static int identify_root(const char *mountinfo, struct buffer *root)
{
	AUTO_BUFFER struct buffer mounts = { 0 };
	int err = fetch_file_at(AT_FDCWD, mountinfo, 0, &mounts);

	for_each_line(line, buffer_text(&mounts)) {
		const char *fields[5]; /* id, parent, device, folder, mount point */

		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = next_word(&line);
		if (streq(fields[4], "/")) {
			buffer_truncate(root, 0);
			buffer_printf(root, "%s %s", fields[2], fields[3]);
		}
	}
	return err;
}

/* A service with private mounts still has the host's root, and is no container. */
static bool has_own_root(void)
{
	AUTO_BUFFER struct buffer ours = { 0 };
	AUTO_BUFFER struct buffer inits = { 0 };

	return !identify_root("/proc/self/mountinfo", &ours) &&
	       !identify_root("/proc/1/mountinfo", &inits) &&
	       !streq(buffer_text(&ours), buffer_text(&inits));
}

/* One that the host lacks too, or that we may not compare, is not held against the container. */
static bool lacks_folder(const char *path)
{
	AUTO_FREE char *hosts_path = xasprintf("/proc/1/root%s", path);
	struct stat hosts, ours;

	return !stat(hosts_path, &hosts) &&
	       (stat(path, &ours) || ours.st_dev != hosts.st_dev || ours.st_ino != hosts.st_ino);
}

static void note_lack(struct buffer *lacks, bool lacking, const char *what)
{
	if (lacking)
		buffer_join(lacks, ",", "%s", what);
}

bool container_examine(struct buffer *lacks, bool *confined)
{
	bool own_pids = has_left("/proc/self/ns/pid", INITIAL_PID_NAMESPACE);
	bool own_users = has_left("/proc/self/ns/user", INITIAL_USER_NAMESPACE);

	*confined = false;
	if (!own_pids && !own_users && !has_own_root())
		return false;
	note_lack(lacks, own_pids, "hostPID");
	note_lack(lacks, own_users, "hostUsers");
	note_lack(lacks, has_left_host_network(), "hostNetwork");
	note_lack(lacks, !has_capability(CAP_DAC_OVERRIDE) && !has_capability(CAP_DAC_READ_SEARCH),
		  "CAP_DAC_OVERRIDE");
	note_lack(lacks, !has_capability(CAP_NET_ADMIN), "CAP_NET_ADMIN");
	note_lack(lacks, !has_capability(CAP_SYS_ADMIN), "CAP_SYS_ADMIN");
	note_lack(lacks, !has_capability(CAP_SYS_PTRACE), "CAP_SYS_PTRACE");
	*confined = lacks->size;
	/* Without the host's pids, process 1 is the container's own. */
	for (size_t i = 0; i < ARRAY_SIZE(host_folders) && !own_pids; i++) {
		bool lacking = lacks_folder(host_folders[i].path);

		note_lack(lacks, lacking, host_folders[i].path);
		*confined |= lacking && host_folders[i].shows_users;
	}
	return true;
}

/* The kernel gives a cgroup's path from the root of its reader's namespace, as "/../../x". */
static int fetch_from_host_cgroups(const char *path, struct buffer *answer)
{
	AUTO_CLOSE int ours = open("/proc/self/ns/cgroup", O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int hosts = open("/proc/1/ns/cgroup", O_RDONLY | O_CLOEXEC);
	int err;

	/* Entering our own shows that there is a way back. Without one, that path has to do. */
	if (setns(ours, CLONE_NEWCGROUP) || setns(hosts, CLONE_NEWCGROUP))
		return 0;
	buffer_truncate(answer, 0);
	err = fetch_file_at(AT_FDCWD, path, 0, answer);
	return setns(ours, CLONE_NEWCGROUP) ? -errno : err;
}

int container_fetch_file(const char *path, struct buffer *answer)
{
	int err;

	if (streq(path, "/proc/mounts") && has_own_root())
		path = "/proc/1/mounts";
	err = fetch_file_at(AT_FDCWD, path, 0, answer);
	if (!err && starts_with(path, "/proc/") && ends_with(path, "/cgroup") &&
	    strstr(buffer_text(answer), ":/.."))
		return fetch_from_host_cgroups(path, answer);
	return err;
}
