// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening a dump, without ever opening the kernel's own show_stacks. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "pages/pages.h"

/* 0 if it cannot be read. statx() tells it only since Linux 5.8. */
static uint64_t mount_id(int fd)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fdinfo/%d", fd);
	AUTO_BUFFER struct buffer text = { 0 };
	struct error error;
	uint64_t id;

	if (file_read(path, 64 * KIB, &text, &error))
		return 0;
	for_each_line(line, buffer_text(&text))
		if (streq(next_word(&line), "mnt_id:") && !parse_u64(next_word(&line), &id))
			return id;
	return 0;
}

/* A bind mount can give any file any name. It is then not on its folder's mount. */
static bool has_own_name(int fd, const char *path)
{
	AUTO_FREE char *folder = xmemdup(path, (size_t)(last_component(path) - path));
	AUTO_CLOSE int parent = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	uint64_t id = mount_id(fd);

	return id && parent >= 0 && id == mount_id(parent);
}

static int check_harmless(int fd, const char *fd_path, struct error *error)
{
	char target[PATH_MAX] = "";
	const char *name;
	struct statfs filesystem;
	struct stat file;
	bool on_debugfs, own_name;

	if (fstatfs(fd, &filesystem) || fstat(fd, &file))
		return error_errno(error, -errno, "cannot tell what it is");
	if (S_ISDIR(file.st_mode))
		return error_errno(error, -EISDIR, "cannot read it");
	name = readlink(fd_path, target, sizeof(target) - 1) > 0 ? last_component(target) : "";
	on_debugfs = filesystem.f_type == DEBUGFS_MAGIC;
	own_name = on_debugfs && has_own_name(fd, target);

	if (own_name && streq(name, "page_owner"))
		return 0;
	/* An overlay hides the filesystem, but not that the kernel's files have no size. */
	if (!on_debugfs && !(streq_any(name, "show_stacks", "show_stacks_handles") &&
			     S_ISREG(file.st_mode) && !file.st_size))
		return 0;
	return error_set(
		error, -EDEADLK,
		"refused: it %s the live show_stacks. On some 6.12 and 6.18 kernels a reader "
		"that stops early frees a list node that is in use, and the next one can "
		"crash the machine. Read /sys/kernel/debug/page_owner or a saved copy",
		own_name && streq(name, "show_stacks") ? "is" : "could be");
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
