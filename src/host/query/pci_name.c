// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/record.h"
#include "host/query/queries.h"

enum {
	ID_LENGTH = 4,
};

/* The text after `prefix`, which starts with a line end, up to the next line end. */
static const char *find_entry(const char *from, const char *end, const char *prefix, char **name)
{
	const char *at = memmem(from, (size_t)(end - from), prefix, strlen(prefix)), *stop;

	if (!at)
		return NULL;
	at += strlen(prefix);
	stop = memchr(at, '\n', (size_t)(end - at)) ?: end;
	*name = xmemdup(at, (size_t)(stop - at));
	return stop;
}

/* A vendor's devices are the indented lines below it; comments may lie between. */
static const char *end_of_vendor(const char *at, const char *end)
{
	while (at && at + 1 < end && (at[1] == '\t' || at[1] == '#'))
		at = memchr(at + 1, '\n', (size_t)(end - at - 1));
	return at ?: end;
}

static int look_up(const char *ids, const char *end, const char *argument, struct buffer *out)
{
	AUTO_FREE char *vendor_prefix = xasprintf("\n%.*s  ", ID_LENGTH, argument);
	AUTO_FREE char *device_prefix = xasprintf("\n\t%s  ", argument + ID_LENGTH + 1);
	AUTO_FREE char *vendor = NULL;
	AUTO_FREE char *device = NULL;
	const char *devices = find_entry(ids, end, vendor_prefix, &vendor);

	if (!devices)
		return -ENOENT;
	find_entry(devices, end_of_vendor(devices, end), device_prefix, &device);
	record_begin(out, "name");
	record_text(out, "vendor", vendor);
	record_text(out, "device", device);
	record_end(out);
	return 0;
}

int query_pci_name(const char *argument, struct buffer *out)
{
	static const char *const paths[] = { "/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids",
					     "/usr/share/pci.ids" };
	AUTO_CLOSE int fd = -1;
	struct stat status;
	char *ids;
	int err;

	if (strlen(argument) != 2 * ID_LENGTH + 1)
		return -EINVAL;
	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(paths); i++)
		fd = open(paths[i], O_RDONLY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		return -errno;
	ids = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (ids == MAP_FAILED)
		return -errno;
	err = look_up(ids, ids + status.st_size, argument, out);
	munmap(ids, (size_t)status.st_size);
	return err;
}
