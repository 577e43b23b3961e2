/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "../memory_file.h"
#include "pages/pages.h"

static inline int dump_read_bytes(const void *bytes, size_t size, struct dump *dump)
{
	AUTO_CLOSE int fd = memory_file(bytes, size);

	*dump = (struct dump){ .page_size = 4096 };
	return dump_read(fd, dump, NULL, NULL);
}
