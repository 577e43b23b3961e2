// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <sys/mman.h>

#include "base/file.h"
#include "fuzz.h"

enum {
	TAR_BLOCK = 512,
	CHECKSUM_AT = 148,
	CHECKSUM_SIZE = 8,
	MAGIC_AT = 257,
};

/* Otherwise nearly every change to a header would end at its checksum. */
static void mend_checksums(struct buffer *tar)
{
	for (size_t at = 0; at + TAR_BLOCK <= tar->size; at += TAR_BLOCK) {
		char *header = tar->data + at;
		unsigned int sum = 0;

		if (memcmp(header + MAGIC_AT, "ustar", strlen("ustar")) != 0)
			continue;
		memset(header + CHECKSUM_AT, ' ', CHECKSUM_SIZE);
		for (size_t i = 0; i < TAR_BLOCK; i++)
			sum += (unsigned char)header[i];
		snprintf(header + CHECKSUM_AT, CHECKSUM_SIZE, "%06o", sum);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("capture", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO_BUFFER struct buffer bytes = { 0 };
	AUTO_HOST struct host *host = NULL;
	struct error error;

	buffer_append(&bytes, data, size);
	mend_checksums(&bytes);
	require(!write_all(fd, bytes.data, bytes.size));
	if (!host_open_capture(path, &host, &error))
		exercise(host);
	return 0;
}
