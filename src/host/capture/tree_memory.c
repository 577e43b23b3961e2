// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <limits.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "host/capture/tree.h"

struct node {
	/* The parent's number, a slash, and the name: far shorter than a sysfs path. */
	const char *key;
	struct node *next;
	union {
		struct node *first_child;
		const char *data;
	};
	uint32_t number;
	uint32_t size, zeros; /* a file is its data and then that many NULs */
	int16_t err;
	uint8_t kind; /* the one that it answers */
};

struct memory_tree {
	struct backend backend;
	struct arena arena;
	struct map nodes;
	struct node root;
	size_t bytes;
};

static struct node *find_child(struct memory_tree *tree, struct node *parent, const char *name,
			       size_t length, bool create)
{
	char key[NAME_MAX + sizeof("ffffffff/")];
	struct node *node;

	if (parent->kind != FETCH_LIST || length > NAME_MAX)
		return NULL;
	snprintf(key, sizeof(key), "%x/%.*s", parent->number, (int)length, name);
	node = map_get(&tree->nodes, key);
	if (node || !create)
		return node;
	node = arena_new(&tree->arena, struct node);
	node->key = arena_strdup(&tree->arena, key);
	node->number = (uint32_t)tree->nodes.count + 1;
	node->kind = FETCH_LIST;
	node->next = parent->first_child;
	parent->first_child = node;
	map_put(&tree->nodes, node->key, node);
	tree->bytes += 2 * sizeof(*node) + length;
	return node;
}

static struct node *find_node(struct memory_tree *tree, const char *path, bool create)
{
	struct node *node = &tree->root;

	for (size_t length; node && *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		if (length == 2 && starts_with(path, ".."))
			return NULL;
		if (length > (*path == '.'))
			node = find_child(tree, node, path, length, create);
	}
	return node;
}

/* As with tar, a later entry replaces an earlier one, unless that is a folder in use. */
static struct node *place_leaf(struct memory_tree *tree, const char *path, enum fetch_kind kind)
{
	struct node *node = find_node(tree, path, true);

	if (!node || node == &tree->root || (node->kind == FETCH_LIST && node->first_child))
		return NULL;
	*node = (struct node){ node->key, node->next, .number = node->number, .kind = kind };
	return node;
}

static void add_leaf(struct backend *store, const char *path, enum fetch_kind kind,
		     const char *data, size_t size)
{
	struct memory_tree *tree = (struct memory_tree *)store;
	struct node *node = place_leaf(tree, path, kind);

	if (!node)
		return;
	for (; size && !data[size - 1]; size--)
		node->zeros++;
	node->data = arena_memdup(&tree->arena, data, size);
	node->size = (uint32_t)size;
	tree->bytes += size;
}

void memory_add_folder(struct backend *store, const char *path)
{
	find_node((struct memory_tree *)store, path, true);
}

void memory_add_file(struct backend *store, const char *path, const char *data, size_t size)
{
	add_leaf(store, path, FETCH_FILE, data, size);
}

void memory_add_link(struct backend *store, const char *path, const char *target)
{
	add_leaf(store, path, FETCH_LINK, target, strlen(target));
}

void memory_add_unreadable(struct backend *store, const char *path, int err)
{
	struct node *node = place_leaf((struct memory_tree *)store, path, FETCH_FILE);

	if (node)
		node->err = (int16_t)err;
}

void memory_add_hard_link(struct backend *store, const char *path, const char *existing)
{
	struct memory_tree *tree = (struct memory_tree *)store;
	const struct node *found = find_node(tree, existing, false);
	struct node original, *node;

	if (!found || found->kind == FETCH_LIST) {
		memory_add_unreadable(store, path, -ENODATA);
		return;
	}
	original = *found;
	node = place_leaf(tree, path, original.kind);
	if (!node)
		return;
	node->data = original.data;
	node->size = original.size;
	node->zeros = original.zeros;
	node->err = original.err;
}

size_t memory_size(const struct backend *store)
{
	return ((const struct memory_tree *)store)->bytes;
}

static int memory_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
			struct buffer *answer)
{
	static const int mismatch[FETCH_KINDS] = {
		[FETCH_FILE] = -EISDIR,
		[FETCH_LINK] = -EINVAL,
		[FETCH_LIST] = -ENOTDIR,
	};
	const struct node *node = find_node((struct memory_tree *)backend, key, false);
	AUTO_FREE char *zeros = NULL;

	if (!node)
		return -ENOENT;
	if (node->kind != kind)
		return mismatch[kind];
	if (kind == FETCH_LIST) {
		for (node = node->first_child; node; node = node->next)
			buffer_printf(answer, "%s/", last_component(node->key));
		return 0;
	}
	zeros = xcalloc(node->zeros, 1);
	buffer_append(answer, node->data, node->size);
	buffer_append(answer, zeros, node->zeros);
	return node->err;
}

static void memory_close(struct backend *backend)
{
	struct memory_tree *tree = (struct memory_tree *)backend;

	map_release(&tree->nodes);
	arena_release(&tree->arena);
	free(tree);
}

struct backend *memory_store(void)
{
	struct memory_tree *tree = xcalloc(1, sizeof(*tree));

	tree->backend = (struct backend){ memory_fetch, memory_close };
	tree->root.kind = FETCH_LIST;
	return &tree->backend;
}
