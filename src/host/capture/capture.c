// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells what kind of capture a path is, and opens it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/text.h"
#include "host/capture/archive.h"
#include "host/capture/paste.h"
#include "host/capture/recording.h"
#include "host/capture/tree.h"
#include "host/host.h"
#include "host/query/queries.h"

enum {
	PIPE_PATIENCE_MS = 15000,
	FUSE_MAGIC = 0x65735546,
};

static int open_snapshot(struct buffer *text, struct backend **backend, struct error *error)
{
	struct recording *recording = recording_new();
	int err = snapshot_parse(text, recording, error);

	buffer_release(text);
	if (err)
		recording_free(recording);
	else
		*backend = recording_backend(recording);
	return err;
}

static int open_file(int fd, int patience_ms, struct buffer *other, struct backend **backend,
		     struct error *error)
{
	AUTO_INPUT struct input input = input_new(fd, patience_ms);
	struct file_contents contents = { .other = other };
	int err = archive_load(&input, &contents, error);

	if (err && contents.tree)
		contents.tree->close(contents.tree);
	else if (contents.tree)
		err = tree_backend(contents.tree, backend, error);
	else if (!err)
		err = error_set(
			error, -ENOENT,
			"not a snapshot, a tar archive or a sosreport, nor the output of rdma link, ibv_devinfo, ibstat or lspci -vv with its 'Kernel driver in use' lines");
	if (err == -ENOENT && contents.snapshot.size) {
		err = open_snapshot(&contents.snapshot, backend, error);
	} else if (err == -ENOENT && contents.paste.size) {
		err = paste_backend(&contents.paste, backend, error);
	} else if (err == -ENOENT && other && other->size) {
		err = 0;
	}
	buffer_release(&contents.paste);
	buffer_release(&contents.snapshot);
	return err;
}

/* The running host's own files, as a container has them below /host. */
struct mounted {
	struct backend backend;
	struct backend *tree;
};

static int fetch_mounted(struct backend *backend, enum fetch_kind kind, const char *key,
			 struct buffer *answer)
{
	struct backend *tree = ((struct mounted *)backend)->tree;

	if (kind == FETCH_QUERY && streq(key, "system"))
		return query_system("mounted", answer);
	return tree->fetch(tree, kind, key, answer);
}

static void close_mounted(struct backend *backend)
{
	struct backend *tree = ((struct mounted *)backend)->tree;

	tree->close(tree);
	free(backend);
}

static struct backend *mounted_backend(struct backend *tree)
{
	struct mounted *mounted = xcalloc(1, sizeof(*mounted));

	*mounted = (struct mounted){ { fetch_mounted, close_mounted }, tree };
	return &mounted->backend;
}

/* The type of the file system that holds the tree's sys/, or 0 if it will not say. */
static long type_of_sys(int folder)
{
	AUTO_CLOSE int sys = openat(folder, "sys", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct statfs status;

	return fstatfs(sys < 0 ? folder : sys, &status) ? 0 : status.f_type;
}

static int open_directory(int folder, struct backend **backend, struct error *error)
{
	int err = tree_backend(directory_store(folder), backend, error);
	long type;

	if (err)
		return err;
	type = type_of_sys(folder);
	if (type == SYSFS_MAGIC)
		*backend = mounted_backend(*backend);
	/* A local disk always answers. A mounted sysfs, or a server, may not. */
	if (!type || type == SYSFS_MAGIC || type == NFS_SUPER_MAGIC || type == FUSE_MAGIC)
		*backend = deadline_backend(*backend, folder);
	return 0;
}

static int open_path(const char *path, int patience_ms, struct buffer *other,
		     struct backend **backend, struct error *error)
{
	struct stat status;
	int fd, err;

	if (streq(path, "-"))
		return open_file(STDIN_FILENO, -1, other, backend, error);
	if (stat(path, &status))
		return error_set(error, -errno, "%s", strerror(errno));
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return error_set(error, -EINVAL, "a device, not a capture");
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error_set(error, -errno, "%s", strerror(errno));
	if (S_ISDIR(status.st_mode))
		return open_directory(fd, backend, error);
	err = open_file(fd, patience_ms, other, backend, error);
	close(fd);
	return err;
}

static int finish_opening(const char *path, int err, struct backend *backend, struct host **host,
			  struct error *error)
{
	if (err)
		return error_set(error, err, "%s: %s", input_name(path), error->text);
	*host = backend ? host_new(backend, false) : NULL;
	return 0;
}

int host_open_capture(const char *path, struct host **host, struct error *error)
{
	struct backend *backend = NULL;
	int err = open_path(path, PIPE_PATIENCE_MS, NULL, &backend, error);

	return finish_opening(path, err, backend, host, error);
}

int host_open_capture_or_text(const char *path, struct host **host, struct buffer *text,
			      struct error *error)
{
	struct backend *backend = NULL;
	int err = open_path(path, -1, text, &backend, error);

	return finish_opening(path, err, backend, host, error);
}

int host_open_capture_or_report(const char *path, struct host **host, struct buffer *text,
				struct error *error)
{
	struct backend *backend = NULL;
	int err = open_path(path, PIPE_PATIENCE_MS, text, &backend, error);

	return finish_opening(path, err, backend, host, error);
}

int host_open_snapshot(const char *name, struct buffer *text, struct host **host,
		       struct error *error)
{
	struct backend *backend = NULL;
	int err = open_snapshot(text, &backend, error);

	return finish_opening(name, err, backend, host, error);
}
