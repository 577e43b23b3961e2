/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Bytes as a file that a user names. */
#pragma once

#include <sys/mman.h>

#include "base/file.h"
#include "base/input.h"

static inline int memory_file(const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || write_all(fd, bytes, size) || lseek(fd, 0, SEEK_SET))
		abort();
	return fd;
}

static inline int read_as_input(const void *bytes, size_t size, struct buffer *text)
{
	AUTO_CLOSE int fd = memory_file(bytes, size);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	return input_read_path(path, 16 * MIB, text, NULL);
}
