// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>

#include "host/capture/tree.h"

struct directory {
	struct backend backend;
	int root;
};

/* The path had no link in it when it was resolved. The kernel sees to it that it still has none. */
static int open_folder(int root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
		.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS,
	};
	int fd = (int)syscall(__NR_openat2, root, path, &how, sizeof(how));

	if (fd < 0 && (errno == ENOSYS || errno == EPERM))
		return openat(root, path, (int)how.flags | O_NOFOLLOW);
	return fd;
}

static int directory_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
			   struct buffer *answer)
{
	const struct directory *directory = (struct directory *)backend;
	const char *slash = strrchr(key, '/'), *name = slash ? slash + 1 : key;
	AUTO_FREE char *parent = slash ? xmemdup(key, (size_t)(slash - key)) : xstrdup(".");
	AUTO_CLOSE int folder = open_folder(directory->root, parent);

	if (folder < 0)
		return -errno;
	if (kind == FETCH_LINK)
		return fetch_link_at(folder, name, answer);
	if (kind == FETCH_LIST)
		return fetch_list_at(folder, name, O_NOFOLLOW, answer);
	return fetch_file_at(folder, name, O_NOFOLLOW, answer);
}

static void directory_close(struct backend *backend)
{
	close(((struct directory *)backend)->root);
	free(backend);
}

struct backend *directory_store(int folder)
{
	struct directory *directory = xcalloc(1, sizeof(*directory));

	*directory = (struct directory){ { directory_fetch, directory_close }, folder };
	return &directory->backend;
}
