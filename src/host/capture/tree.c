// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/capture/tree.h"

#include <errno.h>
#include <limits.h>

#include "base/input.h"
#include "base/text.h"
#include "base/words.h"
#include "host/query/queries.h"
#include "host/sosreport/sosreport.h"

#define CLASS "/sys/class/infiniband"

enum {
	MOST_LINKS = 40, /* in one path, as in the kernel */
	MOST_TOP_FOLDERS = 3,
};

struct tree {
	struct backend backend;
	struct backend *store;
	char *root;    /* the machine's "/" in the store */
	bool is_class; /* the root is a copy of /sys/class/infiniband instead */
	/* Reads come in runs from one folder, so the last one is kept resolved. */
	char *last_folder, *last_resolved;
};

static void leave_folder(const struct tree *tree, struct buffer *path)
{
	if (path->size > strlen(tree->root))
		buffer_truncate(path, (size_t)(strrchr(path->data, '/') - path->data));
}

/* Walks `steps` on from `path`, treating the tree's root as "/", as chroot does. */
static int walk(const struct tree *tree, struct buffer *path, const char *steps, int *links_left)
{
	AUTO_FREE char *copy = xstrdup(steps);
	char *rest = copy;

	if (*steps == '/')
		buffer_truncate(path, strlen(tree->root));
	for (const char *name; (name = strsep(&rest, "/"));) {
		AUTO_BUFFER struct buffer target = { 0 };
		int err;

		if (streq(name, ".."))
			leave_folder(tree, path);
		if (!*name || streq_any(name, ".", ".."))
			continue;
		buffer_puts(path, "/");
		buffer_puts(path, name);
		if (path->size >= PATH_MAX)
			return -ENAMETOOLONG;
		err = tree->store->fetch(tree->store, FETCH_LINK, path->data, &target);
		if (err == -EINVAL)
			continue;
		if (err)
			return err;
		if (!(*links_left)--)
			return -ELOOP;
		leave_folder(tree, path);
		err = walk(tree, path, buffer_text(&target), links_left);
		if (err)
			return err;
	}
	return 0;
}

static int resolve_folder(struct tree *tree, const char *folder, struct buffer *path)
{
	int links_left = MOST_LINKS, err;

	if (streq(folder, tree->last_folder)) {
		buffer_puts(path, tree->last_resolved);
		return 0;
	}
	buffer_puts(path, tree->root);
	err = walk(tree, path, folder, &links_left);
	if (err)
		return err;
	free(tree->last_folder);
	free(tree->last_resolved);
	tree->last_folder = xstrdup(folder);
	tree->last_resolved = xstrdup(path->data);
	return 0;
}

static int fetch_path(struct tree *tree, enum fetch_kind kind, const char *key,
		      struct buffer *answer)
{
	const char *name = last_component(key);
	AUTO_FREE char *folder = xmemdup(key, (size_t)(name - key));
	AUTO_BUFFER struct buffer path = { 0 };
	int links_left = MOST_LINKS;
	int err = resolve_folder(tree, folder, &path);

	if (err)
		return err;
	if (kind != FETCH_LINK)
		err = walk(tree, &path, name, &links_left);
	else if (!*name || streq_any(name, ".", ".."))
		err = -EINVAL;
	else
		buffer_printf(&path, "/%s", name);
	return err ?: tree->store->fetch(tree->store, kind, path.data, answer);
}

/* A tree may carry the answer to a query as a file: queries/rdma, queries/no-cable/eth0. */
static int fetch_query(struct tree *tree, const char *question, struct buffer *answer)
{
	AUTO_FREE char *path = xasprintf("/queries/%s", question);
	int err = fetch_path(tree, FETCH_FILE, path, answer);

	/* One file can serve a query whatever its argument. */
	if (err && strchr(question, '/')) {
		*strchr(path + strlen("/queries/"), '/') = '\0';
		err = fetch_path(tree, FETCH_FILE, path, answer);
	}
	if (!err)
		return input_decode(answer);
	/* A model's name is the same on every machine. */
	if (starts_with(question, "pci-name/"))
		return query_pci_name(last_component(question), answer);
	return -ENODATA;
}

static bool has_folder(struct backend *store, const char *parent, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", parent, name);
	AUTO_BUFFER struct buffer ignored = { 0 };

	return !store->fetch(store, FETCH_LIST, path, &ignored);
}

static bool is_device(struct backend *store, const char *folder)
{
	return has_folder(store, folder, "ports/1") || has_folder(store, folder, "ports/0");
}

/* A copy of the class may lie among other files. */
static int list_devices(struct backend *store, const char *folder, struct buffer *devices)
{
	AUTO_BUFFER struct buffer names = { 0 };
	int err = store->fetch(store, FETCH_LIST, folder, &names);

	for (char *rest = names.data, *name; (name = strsep(&rest, "/")) && *name;) {
		AUTO_FREE char *device = xasprintf("%s/%s", folder, name);

		if (is_device(store, device))
			buffer_printf(devices, "%s/", name);
	}
	return err;
}

static int tree_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
		      struct buffer *answer)
{
	struct tree *tree = (struct tree *)backend;

	if (kind == FETCH_QUERY)
		return fetch_query(tree, key, answer);
	if (!tree->is_class)
		return fetch_path(tree, kind, key, answer);
	if (!streq(key, CLASS) && !starts_with(key, CLASS "/"))
		return -ENOENT;
	return key[strlen(CLASS)] ? fetch_path(tree, kind, key + strlen(CLASS), answer) :
				    list_devices(tree->store, tree->root, answer);
}

static void tree_close(struct backend *backend)
{
	struct tree *tree = (struct tree *)backend;

	tree->store->close(tree->store);
	free(tree->root);
	free(tree->last_folder);
	free(tree->last_resolved);
	free(tree);
}

static bool is_machine(struct backend *store, const char *folder)
{
	return has_folder(store, folder, "sys") || has_folder(store, folder, "sos_commands");
}

static bool is_class_copy(struct backend *store, const char *folder)
{
	AUTO_BUFFER struct buffer devices = { 0 };

	return !list_devices(store, folder, &devices) && devices.size;
}

typedef bool root_test(struct backend *store, const char *folder);

/* Counts the machines at or below `folder`, and keeps the root of the first. */
static size_t find_roots(struct backend *store, root_test *is_root, const char *folder, int depth,
			 char **root)
{
	AUTO_BUFFER struct buffer names = { 0 };
	size_t found = 0;
	char *rest;

	if (is_root(store, folder)) {
		*root = *root ?: xstrdup(folder);
		return 1;
	}
	if (depth == MOST_TOP_FOLDERS || store->fetch(store, FETCH_LIST, folder, &names))
		return 0;
	rest = buffer_text(&names);
	for (const char *name; found < 2 && (name = strsep(&rest, "/")) && *name;) {
		AUTO_FREE char *below = xasprintf("%s/%s", folder, name);

		/* macOS adds a shadow tree to the archives that it makes. */
		if (!streq(name, "__MACOSX") && has_folder(store, folder, name))
			found += find_roots(store, is_root, below, depth + 1, root);
	}
	return found;
}

struct backend *tree_at(struct backend *store, const char *root)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));

	*tree = (struct tree){ { tree_fetch, tree_close }, store, xstrdup(root) };
	return &tree->backend;
}

int tree_backend(struct backend *store, struct backend **tree, struct error *error)
{
	AUTO_FREE char *root = NULL;
	size_t roots = find_roots(store, is_machine, ".", 0, &root);
	bool is_class = !roots, is_one_device = is_class && is_device(store, ".");

	if (is_class)
		roots = find_roots(store, is_class_copy, ".", 0, &root);
	if (roots == 1) {
		*tree = tree_at(store, root);
		((struct tree *)*tree)->is_class = is_class;
		if (has_folder(store, root, "sos_commands"))
			*tree = sosreport_backend(*tree);
		return 0;
	}
	store->close(store);
	if (roots)
		return error_set(error, -EINVAL, "holds more than one machine: name one of them");
	if (is_one_device)
		return error_set(
			error, -ENOENT,
			"is one RDMA device's folder: give the folder that holds it under the device's name");
	return error_set(
		error, -ENOENT,
		"holds no sys/ folder, so it is not a capture of a machine, and no RDMA device's folder (links to them are not enough)");
}
