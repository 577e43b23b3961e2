// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "host/backend.h"

int fetch_file_at(int folder, const char *path, int flags, struct buffer *answer)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	/* Merely opening a device can act on it, and a FIFO would never end. */
	if (fstatat(folder, path, &status, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EBADFD;
	fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags);
	return fd < 0 ? -errno : read_all(fd, FILE_LIMIT, answer);
}

int fetch_link_at(int folder, const char *path, struct buffer *answer)
{
	char target[PATH_MAX];
	ssize_t size = readlinkat(folder, path, target, sizeof(target));

	if (size < 0)
		return -errno;
	if ((size_t)size == sizeof(target))
		return -ENAMETOOLONG;
	buffer_append(answer, target, (size_t)size);
	return 0;
}

int fetch_list_at(int folder, const char *path, int flags, struct buffer *answer)
{
	int fd = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	AUTO_CLOSEDIR DIR *entries = NULL;

	if (fd < 0)
		return -errno;
	entries = must_exist(fdopendir(fd));
	for (;;) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(entries);
		if (!entry)
			return -errno;
		if (streq_any(entry->d_name, ".", ".."))
			continue;
		buffer_puts(answer, entry->d_name);
		buffer_puts(answer, "/");
		if (answer->size > FILE_LIMIT)
			return -EFBIG;
	}
}
