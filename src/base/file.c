// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>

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
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int err = fd < 0 ? -errno : read_all(fd, limit, contents);

	if (err == -EFBIG)
		return error_set(error, err, "%s: larger than the limit of %s", path,
				 format_bytes(limit).text);
	return err ? error_errno(error, err, "%s", path) : 0;
}
