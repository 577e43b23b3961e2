// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/replace.h"
#include "base/text.h"

int store_make_folders(const char *path)
{
	AUTO_FREE char *prefix = xasprintf("%s/", path);

	for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(prefix, 0755) && errno != EEXIST)
			return -errno;
		*slash = '/';
	}
	return 0;
}

int store_check_folder(const char *path, struct error *error)
{
	static const char filler[128 * KIB];
	AUTO_FREE char *probe = xasprintf("%s/.rdmacost.XXXXXX", path);
	AUTO_CLOSE int fd = -1;
	int err = store_make_folders(path);

	if (!err) {
		fd = mkostemp(probe, O_CLOEXEC);
		err = fd < 0 || unlink(probe) ? -errno : write_all(fd, filler, sizeof(filler));
	}
	return err ? error_errno(error, err, "cannot write in %s", path) : 0;
}

/* As after a chroot: an image is full of absolute links, and none of them may lead out of it. */
static int open_in_image(const char *root, const char *path, int flags)
{
	struct open_how how = { .flags = flags | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	AUTO_CLOSE int image = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = -1, attempts = 100;

	/* It gives up on a ".." if any rename or mount on the machine runs beside it. */
	while (image >= 0 &&
	       (fd = (int)syscall(__NR_openat2, image, path, &how, sizeof(how))) < 0 &&
	       errno == EAGAIN && --attempts)
		continue;
	return fd < 0 ? -errno : fd;
}

/* Returns a descriptor. `path` has no slash at its end. */
static int make_folder_in_image(const char *root, const char *path)
{
	int fd = open_in_image(root, *path ? path : "/", O_PATH | O_DIRECTORY);
	AUTO_FREE char *above = NULL;
	AUTO_CLOSE int parent = -1;

	if (fd != -ENOENT || !*path)
		return fd;
	above = xmemdup(path, strrchr(path, '/') - path);
	parent = make_folder_in_image(root, above);
	if (parent < 0)
		return parent;
	if (mkdirat(parent, last_component(path), 0755) && errno != EEXIST)
		return -errno;
	return open_in_image(root, path, O_PATH | O_DIRECTORY);
}

static int image_error(struct error *error, int err, const char *verb, const char *root,
		       const char *path)
{
	if (err == -ENOSYS)
		return error_set(error, err, "keeping within %s needs Linux 5.6", root);
	return error_errno(error, err, "cannot %s %s in the image %s", verb, path, root);
}

static int store_in_image(const char *root, const char *folder, const char *path,
			  const struct buffer *text, struct error *error)
{
	AUTO_FREE char *file = xasprintf("%s%s", root, path);
	AUTO_CLOSE int fd = store_make_folders(root) ?: make_folder_in_image(root, folder);

	if (fd < 0)
		return image_error(error, fd, "make", root, folder);
	return file_replace_in(fd, file, 0644, text->data, text->size, error);
}

int store_file(const char *root, const char *path, const struct buffer *text, struct error *error)
{
	AUTO_FREE char *folder = xmemdup(path, strrchr(path, '/') - path);
	int err;

	if (*root)
		return store_in_image(root, folder, path, text, error);
	err = store_make_folders(folder);
	if (err)
		return error_errno(error, err, "cannot make %s", folder);
	return file_replace(path, 0644, text->data, text->size, error);
}

int store_remove_file(const char *path, struct error *error)
{
	AUTO_FREE char *folder = xmemdup(path, strrchr(path, '/') - path);
	AUTO_CLOSE int fd = -1;

	/* On a read-only file system, unlink() fails before it looks. */
	if (access(path, F_OK) && errno == ENOENT)
		return 0;
	if (unlink(path))
		return error_errno(error, -errno, "cannot remove %s", path);
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && fsync(fd) && errno != EINVAL)
		return error_errno(error, -errno, "cannot remove %s", path);
	return 0;
}

static int read_if_there(const char *path, struct buffer *text, struct error *error)
{
	int err = file_read(path, STORED_LIMIT, text, error);

	return err == -ENOENT ? 0 : err;
}

static int read_in_image(const char *root, const char *path, struct buffer *text,
			 struct error *error)
{
	AUTO_CLOSE int fd = open_in_image(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	int err = fd < 0 ? fd : read_all(fd, STORED_LIMIT, text);

	return err && err != -ENOENT ? image_error(error, err, "read", root, path) : 0;
}

int state_load(struct arena *arena, const char *root, enum state_file which,
	       struct parkings *parkings, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s%s", root, state_path(which));
	AUTO_BUFFER struct buffer text = { 0 };
	struct error cause;
	int err = *root ? read_in_image(root, state_path(which), &text, error) :
			  read_if_there(path, &text, error);

	if (err)
		return err;
	err = parkings_parse(arena, which, &text, parkings, &cause);
	return err ? error_set(error, err, "%s: %s", path, cause.text) : 0;
}

static bool leads_nowhere(const char *root, const char *path)
{
	AUTO_CLOSE int link = open_in_image(root, path, O_PATH | O_NOFOLLOW);
	AUTO_CLOSE int target = open_in_image(root, path, O_PATH);

	return link >= 0 && target < 0;
}

int policy_load(struct arena *arena, const char *root, struct policy *policy, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int err = read_in_image(root, POLICY_PATH, &text, error);

	if (err)
		return err;
	if (leads_nowhere(root, POLICY_PATH) || leads_nowhere(root, ETC_FOLDER))
		return error_set(error, -ENOENT, "%s" POLICY_PATH ": a link that leads nowhere",
				 root);
	err = policy_parse(arena, &text, policy, error);
	return err ? error_set(error, err, "%s" POLICY_PATH ": %s", root, error->text) : 0;
}

int state_save(const char *root, enum state_file which, const struct parkings *parkings,
	       struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!parkings->count && !*root)
		return store_remove_file(state_path(which), error);
	parkings_format(which, parkings, &text);
	return store_file(root, state_path(which), &text, error);
}

int measurements_load(struct arena *arena, struct measurements *measurements, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct error cause;
	int err = read_if_there(MEASUREMENTS_PATH, &text, error);

	if (err)
		return err;
	err = measurements_parse(arena, &text, measurements, &cause);
	return err ? error_set(error, err, "%s: %s", MEASUREMENTS_PATH, cause.text) : 0;
}

static void merge(struct measurement *slot, const struct measurement *fresh)
{
	struct measurement old = *slot;

	*slot = *fresh;
	if (!streq(old.conditions, fresh->conditions) ||
	    old.live_bytes.value != fresh->live_bytes.value)
		return;
	if (!slot->bytes.known) {
		slot->bytes = old.bytes;
		slot->queues = old.queues;
	}
	if (!slot->rdma_bytes.known)
		slot->rdma_bytes = old.rdma_bytes;
}

int measurement_save(const struct measurement *measurement, struct error *error)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct measurements all = { 0 };
	struct measurement *slot = NULL;
	int err = measurements_load(&arena, &all, error);

	if (err)
		return err;
	array_for_each(old, &all)
		if (streq(old->pci, measurement->pci))
			slot = old;
	merge(slot ?: array_push(&arena, &all), measurement);
	measurements_format(&all, &text);
	return store_file("", MEASUREMENTS_PATH, &text, error);
}
