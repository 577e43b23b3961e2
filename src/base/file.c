// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "base/units.h"

int read_all(int fd, size_t limit, struct buffer *contents)
{
	char chunk[16 * KIB];
	size_t total = 0;

	for (;;) {
		ssize_t size = read(fd, chunk, sizeof(chunk));

		if (size < 0 && errno == EINTR)
			continue;
		if (size < 0)
			return -errno;
		total += size;
		if (total > limit)
			return -EFBIG;
		buffer_append(contents, chunk, size);
		if (!size)
			return 0;
	}
}

int write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			return -errno;
		if (written > 0)
			done += written;
	}
	return 0;
}

int file_read(const char *path, size_t limit, struct buffer *contents, struct error *error)
{
	AUTO_CLOSE int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) :
						fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	int err = fd < 0 ? -errno : read_all(fd, limit, contents);

	if (err == -EFBIG)
		return error_set(error, err, "%s: larger than the limit of %s", path,
				 format_bytes(limit).text);
	return err ? error_errno(error, err, "%s", path) : 0;
}

static mode_t less_umask(mode_t mode)
{
	mode_t mask = umask(0);

	umask(mask);
	return mode & ~mask;
}

static int open_temporary(struct replacement *file, mode_t mode)
{
	int fd, err;

	file->temporary = xasprintf("%s.XXXXXX", file->path);
	fd = mkostemp(file->temporary, O_CLOEXEC);
	if (fd < 0) {
		err = -errno;
		free(TAKE(file->temporary));
		return err;
	}
	file->stream = must_exist(fdopen(fd, "w"));
	return fchmod(fd, mode) ? -errno : 0;
}

int replacement_open(struct replacement *file, const char *path, mode_t mode, struct error *error)
{
	struct stat old;
	int err;
	/* Root writes into other users' folders, such as node_exporter's. Their links do not steer
	 * it. */
	bool foreign_link =
		!lstat(path, &old) && S_ISLNK(old.st_mode) && old.st_uid && old.st_uid != geteuid();
	char *resolved = foreign_link ? NULL : realpath(path, NULL);

	*file = (struct replacement){ .path = resolved ?: xstrdup(path) };
	if (foreign_link || stat(path, &old)) {
		err = open_temporary(file, less_umask(mode));
	} else if (S_ISREG(old.st_mode)) {
		err = open_temporary(file, old.st_mode & 0777);
	} else {
		/* Renaming over /dev/null, as root, would destroy it. */
		file->stream = fopen(path, "we");
		err = file->stream ? 0 : -errno;
	}
	if (!err)
		return 0;
	replacement_abandon(file);
	return error_errno(error, err, "cannot write %s", path);
}

static int sync_folder_of(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	AUTO_CLOSE int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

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
	if (fsync(fileno(file->stream)) || rename(file->temporary, file->path))
		return -errno;
	free(TAKE(file->temporary));
	return sync_folder_of(file->path);
}

int replacement_commit(struct replacement *file, struct error *error)
{
	int err = put_in_place(file);

	if (err)
		error_errno(error, err, "cannot write %s", file->path);
	replacement_abandon(file);
	return err;
}

void replacement_abandon(struct replacement *file)
{
	if (file->stream)
		fclose(file->stream);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->path);
	*file = (struct replacement){ 0 };
}

int file_replace(const char *path, mode_t mode, const void *bytes, size_t size, struct error *error)
{
	struct replacement file;
	int err = replacement_open(&file, path, mode, error);

	if (err)
		return err;
	err = write_all(fileno(file.stream), bytes, size);
	if (!err)
		return replacement_commit(&file, error);
	replacement_abandon(&file);
	return error_errno(error, err, "cannot write %s", path);
}
