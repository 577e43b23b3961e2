/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the network namespaces that a mount, a thread or a descriptor keeps alive. */
#pragma once

#include <stdint.h>

struct namespace_walk {
	/* Called once for each namespace but the caller's own. `label` is for people. */
	int (*visit)(int namespace_fd, const char *label, void *context);
	/* Called for each socket that a process has open, as the walk passes it anyway. */
	void (*visit_socket)(uint64_t inode, const char *pid, void *context);
	void *context;
	uint64_t found, unreadable;
};

void namespaces_walk(struct namespace_walk *walk);
