/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <sys/mman.h>

#include "base/file.h"
#include "pages/pages.h"

static inline int dump_read_bytes(const void *bytes, size_t size, struct dump *dump)
{
	AUTO_CLOSE int fd = memfd_create("dump", 0);

	if (fd < 0 || write_all(fd, bytes, size) || lseek(fd, 0, SEEK_SET))
		abort();
	*dump = (struct dump){ .page_size = 4096 };
	return dump_read(fd, dump, NULL, NULL);
}
