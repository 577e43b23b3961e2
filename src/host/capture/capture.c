// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells what kind of capture a path is, and opens it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/text.h"
#include "base/units.h"
#include "host/capture/input.h"
#include "host/capture/recording.h"
#include "host/capture/tree.h"
#include "host/host.h"

enum {
	HEAD_SIZE = 64 * KIB,
	PIPE_PATIENCE_MS = 15000,
	FUSE_MAGIC = 0x65735546,
};

ssize_t input_read(struct input *input, void *bytes, size_t size)
{
	for (;;) {
		struct pollfd wait = { .fd = input->fd, .events = POLLIN };
		int ready = poll(&wait, 1, input->patience_ms);
		ssize_t got = ready > 0 ? read(input->fd, bytes, size) : -1;

		if (!ready)
			return -ETIMEDOUT;
		if (got >= 0)
			return got;
		if (errno != EINTR && errno != EAGAIN)
			return -errno;
	}
}

/* Reads on until the head has more than `size` bytes, or the input ends. */
static int fill_head(struct input *input, size_t size, struct error *error)
{
	char chunk[16 * KIB];

	while (input->head.size <= size) {
		ssize_t got = input_read(input, chunk, sizeof(chunk));

		if (got == -ETIMEDOUT)
			return error_set(error, -ETIMEDOUT, "gave up after %d s without data",
					 input->patience_ms / 1000);
		if (got < 0)
			return error_set(error, (int)got, "%s", strerror((int)-got));
		if (!got)
			break;
		buffer_append(&input->head, chunk, (size_t)got);
	}
	return 0;
}

static int open_snapshot(struct buffer *text, struct backend **backend, struct error *error)
{
	struct recording *recording;
	int err;

	if (text->size > SNAPSHOT_LIMIT)
		return error_set(error, -EFBIG, "larger than the limit of %s for a snapshot",
				 format_bytes(SNAPSHOT_LIMIT).text);
	recording = recording_new();
	err = snapshot_parse(text, recording, error);
	buffer_release(text);
	if (err)
		recording_free(recording);
	else
		*backend = recording_backend(recording);
	return err;
}

static int open_archive(struct input *input, struct backend **backend, struct error *error)
{
	AUTO_BUFFER struct buffer snapshot = { 0 };
	struct backend *store = memory_store();
	int err = archive_load(input, store, &snapshot, error);

	if (err) {
		store->close(store);
		return err;
	}
	err = tree_backend(store, backend, error);
	return err == -ENOENT && snapshot.size ? open_snapshot(&snapshot, backend, error) : err;
}

static int open_stream(struct input *input, struct backend **backend, struct error *error)
{
	int err = fill_head(input, HEAD_SIZE, error);

	if (err)
		return err;
	if (!input->head.size)
		return error_set(error, -EINVAL, "the file is empty");
	if (!snapshot_starts_in(&input->head))
		return open_archive(input, backend, error);
	err = fill_head(input, SNAPSHOT_LIMIT, error);
	return err ?: open_snapshot(&input->head, backend, error);
}

/* A local disk always answers. A mounted sysfs, or a server, may not. */
static bool may_block(int folder)
{
	AUTO_CLOSE int sys = openat(folder, "sys", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct statfs status;

	return fstatfs(sys < 0 ? folder : sys, &status) || status.f_type == SYSFS_MAGIC ||
	       status.f_type == NFS_SUPER_MAGIC || status.f_type == FUSE_MAGIC;
}

static int open_directory(int folder, struct backend **backend, struct error *error)
{
	int err = tree_backend(directory_store(folder), backend, error);

	if (!err && may_block(folder))
		*backend = deadline_backend(*backend, folder);
	return err;
}

static int open_path(const char *path, struct backend **backend, struct error *error)
{
	struct input input = { STDIN_FILENO, -1 };
	struct stat status;
	int err;

	if (!streq(path, "-")) {
		if (stat(path, &status))
			return error_set(error, -errno, "%s", strerror(errno));
		if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
			return error_set(error, -EINVAL, "a device, not a capture");
		input.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		input.patience_ms = PIPE_PATIENCE_MS;
		if (input.fd < 0)
			return error_set(error, -errno, "%s", strerror(errno));
		if (S_ISDIR(status.st_mode))
			return open_directory(input.fd, backend, error);
	}
	err = open_stream(&input, backend, error);
	buffer_release(&input.head);
	if (input.fd != STDIN_FILENO)
		close(input.fd);
	return err;
}

static int finish_opening(const char *name, int err, struct backend *backend, struct host **host,
			  struct error *error)
{
	if (err)
		return error_set(error, err, "%s: %s", streq(name, "-") ? "standard input" : name,
				 error->text);
	*host = host_new(backend, false);
	return 0;
}

int host_open_capture(const char *path, struct host **host, struct error *error)
{
	struct backend *backend = NULL;
	int err = open_path(path, &backend, error);

	return finish_opening(path, err, backend, host, error);
}

int host_open_snapshot(const char *name, struct buffer *text, struct host **host,
		       struct error *error)
{
	struct backend *backend = NULL;
	int err = open_snapshot(text, &backend, error);

	return finish_opening(name, err, backend, host, error);
}
