/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A captured tree, on disk or in memory. A store answers for paths with no link in them, such as
 * "top/sys/class" ("." is its root); tree_backend() follows the links, and never out of the tree.
 */
#pragma once

#include "host/backend.h"

/* Takes `folder`, an open directory. */
struct backend *directory_store(int folder);

struct backend *memory_store(void);
/* These make the folders on the way. A path with ".." in it, or below a file or link, is dropped.
 */
void memory_add_folder(struct backend *store, const char *path);
void memory_add_file(struct backend *store, const char *path, const char *data, size_t size);
void memory_add_link(struct backend *store, const char *path, const char *target);
void memory_add_hard_link(struct backend *store, const char *path, const char *existing);
/* A file that gives `err` when it is read. */
void memory_add_unreadable(struct backend *store, const char *path, int err);
size_t memory_size(const struct backend *store);

/* Takes the store. `root` is the folder in it that is the machine's "/". */
struct backend *tree_at(struct backend *store, const char *root);
/* Takes the store, and finds the machine's root in it. -ENOENT if it has none. */
int tree_backend(struct backend *store, struct backend **tree, struct error *error);
