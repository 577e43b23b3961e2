// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening a dump, without ever opening the kernel's own show_stacks. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/text.h"
#include "base/words.h"
#include "pages/pages.h"

static int check_harmless(int fd, const char *fd_path, struct error *error)
{
	char target[PATH_MAX] = "";
	const char *name;
	struct statfs filesystem;
	struct statx file;
	bool on_debugfs, own_name;

	if (fstatfs(fd, &filesystem) || statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &file))
		return error_errno(error, -errno, "cannot tell what it is");
	if (S_ISDIR(file.stx_mode))
		return error_errno(error, -EISDIR, "cannot read it");
	name = readlink(fd_path, target, sizeof(target) - 1) > 0 ? last_component(target) : "";
	on_debugfs = filesystem.f_type == DEBUGFS_MAGIC;
	/* A bind mount can give any file any name. */
	own_name = file.stx_attributes_mask & ~file.stx_attributes & STATX_ATTR_MOUNT_ROOT;

	if (on_debugfs && own_name && streq(name, "page_owner"))
		return 0;
	/* An overlay hides the filesystem, but not that the kernel's files have no size. */
	if (!on_debugfs && !(streq_any(name, "show_stacks", "show_stacks_handles") &&
			     S_ISREG(file.stx_mode) && !file.stx_size))
		return 0;
	return error_set(
		error, -EDEADLK,
		"refused: it %s the live show_stacks. On some 6.12 and 6.18 kernels a reader "
		"that stops early frees a list node that is in use, and the next one can "
		"crash the machine. Read /sys/kernel/debug/page_owner or a saved copy",
		on_debugfs && own_name && streq(name, "show_stacks") ? "is" : "could be");
}

int dump_open(const char *path, struct error *error)
{
	bool is_stdin = streq(path, "-");
	/* O_PATH finds the file without calling its open method. */
	AUTO_CLOSE int found = is_stdin ? dup(STDIN_FILENO) : open(path, O_PATH | O_CLOEXEC);
	char fd_path[32];
	int fd, err;

	if (found < 0)
		return error_errno(error, -errno, "cannot open it");
	snprintf(fd_path, sizeof(fd_path), "/proc/self/fd/%d", found);
	err = check_harmless(found, fd_path, error);
	if (err)
		return err;
	/* Through /proc it is the file that was checked, whatever the path means by now. */
	fd = is_stdin ? dup(found) : open(fd_path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0 && errno == ENOENT)
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? error_errno(error, -errno, "cannot open it") : fd;
}
