// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

enum {
	MOST_LINKS = 40, /* as in the kernel */
	NAME_ATTEMPTS = 100,
};

static int use_descriptor(struct replacement *file, int fd)
{
	if (fd < 0)
		return -errno;
	file->stream = fdopen(fd, "w");
	if (file->stream)
		return 0;
	close(fd);
	return -EBADF;
}

static int open_temporary(struct replacement *file, mode_t mode)
{
	for (int attempt = 1;; attempt++) {
		AUTO_FREE char *name =
			xasprintf("%s.%06x", file->name, (unsigned)monotonic_ns() & 0xffffff);
		int fd = openat(file->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

		if (fd >= 0)
			file->temporary = TAKE(name);
		if (fd >= 0 || errno != EEXIST || attempt == NAME_ATTEMPTS)
			return use_descriptor(file, fd);
	}
}

static int open_successor(struct replacement *file, const struct stat *old)
{
	int err = open_temporary(file, 0600);

	if (err)
		return err;
	if (fchown(fileno(file->stream), old->st_uid, old->st_gid) && !geteuid() &&
	    errno != EPERM && errno != EINVAL)
		return -errno;
	return fchmod(fileno(file->stream), old->st_mode & 0777) ? -errno : 0;
}

/* Our own descriptor shares its position with whoever else writes there, and may be a socket. */
static int open_stream(struct replacement *file)
{
	struct stat there, own;
	uint64_t fd;

	if (!parse_u64(file->name, &fd) && fd <= INT_MAX && !fstat((int)fd, &own) &&
	    !fstatat(file->folder, file->name, &there, 0) && own.st_dev == there.st_dev &&
	    own.st_ino == there.st_ino)
		return use_descriptor(file, fcntl((int)fd, F_DUPFD_CLOEXEC, 0));
	return use_descriptor(
		file, openat(file->folder, file->name, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
}

/* Sets the folder and the name. A relative path starts from the folder so far. */
static int move_to(struct replacement *file, const char *path)
{
	const char *name = last_component(path);
	AUTO_FREE char *parent = xasprintf("%.*s.", (int)(name - path), path);
	int folder;

	free(file->name);
	file->name = xstrdup(name);
	folder = openat(file->folder, parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return -errno;
	close_pointer(&file->folder);
	file->folder = folder;
	return *name ? 0 : -EISDIR;
}

/* A link is judged and read through one descriptor, so that it cannot be swapped in between. */
static int open_target(struct replacement *file, mode_t mode, int links_left)
{
	AUTO_CLOSE int fd = openat(file->folder, file->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char target[PATH_MAX] = { 0 };
	struct statfs system;
	struct stat old;

	if (fd < 0)
		return errno == ENOENT ? open_temporary(file, mode) : -errno;
	if (fstat(fd, &old) || fstatfs(fd, &system))
		return -errno;
	if (S_ISREG(old.st_mode))
		return open_successor(file, &old);
	/* Renaming over /dev/null, as root, would destroy it. */
	if (!S_ISLNK(old.st_mode))
		return use_descriptor(file, openat(file->folder, file->name,
						   O_WRONLY | O_NOFOLLOW | O_CLOEXEC | O_NOCTTY));
	if (system.f_type == PROC_SUPER_MAGIC)
		return open_stream(file);
	/* Root writes into other users' folders, such as node_exporter's. Their links do not steer
	 * it. */
	if (old.st_uid && old.st_uid != geteuid())
		return open_temporary(file, mode);
	if (!links_left)
		return -ELOOP;
	if (readlinkat(fd, "", target, sizeof(target) - 1) < 0)
		return -errno;
	return move_to(file, target) ?: open_target(file, mode, links_left - 1);
}

/* Ends the replacement, with the message for `err` if there is one. */
static int finish(struct replacement *file, int err, struct error *error)
{
	if (err)
		error_errno(error, err, "cannot write %s", file->path);
	replacement_abandon(file);
	return err;
}

int replacement_open(struct replacement *file, const char *path, mode_t mode, struct error *error)
{
	int err;

	*file = (struct replacement){ .path = xstrdup(path), .folder = AT_FDCWD };
	err = move_to(file, path) ?: open_target(file, mode, MOST_LINKS);
	return err ? finish(file, err, error) : 0;
}

static int sync_folder(int folder)
{
	AUTO_CLOSE int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* A folder may be writable yet not readable, and not every file system syncs one. */
	return fd >= 0 && fsync(fd) && errno != EINVAL ? -errno : 0;
}

static int put_in_place(struct replacement *file)
{
	errno = 0;
	if (fflush(file->stream) || ferror(file->stream))
		return errno ? -errno : -EIO;
	if (!file->temporary)
		return 0;
	if (fsync(fileno(file->stream)) ||
	    renameat(file->folder, file->temporary, file->folder, file->name))
		return -errno;
	free(TAKE(file->temporary));
	return sync_folder(file->folder);
}

int replacement_commit(struct replacement *file, struct error *error)
{
	return finish(file, put_in_place(file), error);
}

void replacement_abandon(struct replacement *file)
{
	if (!file->path)
		return;
	if (file->stream)
		fclose(file->stream);
	if (file->temporary)
		unlinkat(file->folder, file->temporary, 0);
	close_pointer(&file->folder);
	free(TAKE(file->temporary));
	free(file->name);
	free(file->path);
	*file = (struct replacement){ 0 };
}

static int fill(struct replacement *file, const void *bytes, size_t size)
{
	return write_all(fileno(file->stream), bytes, size) ?: put_in_place(file);
}

int file_replace(const char *path, mode_t mode, const void *bytes, size_t size, struct error *error)
{
	struct replacement file;

	return replacement_open(&file, path, mode, error) ?:
		       finish(&file, fill(&file, bytes, size), error);
}

int file_replace_in(int folder, const char *path, mode_t mode, const void *bytes, size_t size,
		    struct error *error)
{
	struct replacement file = { .path = xstrdup(path), .name = xstrdup(last_component(path)) };
	int err;

	file.folder = fcntl(folder, F_DUPFD_CLOEXEC, 0);
	err = file.folder < 0 ? -errno : open_temporary(&file, mode);
	return finish(&file, err ?: fill(&file, bytes, size), error);
}
