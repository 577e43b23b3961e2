/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the network namespaces that a mount, a thread or a descriptor keeps alive. */
#pragma once

#include <stdint.h>

struct namespace_walk {
	/* Called once for each namespace but the caller's own. `label` is for people. */
	int (*visit)(int namespace_fd, const char *label, void *context);
	/* Called for each socket that a process has open, as the walk passes it anyway. Optional.
	 */
	void (*visit_socket)(uint64_t inode, const char *pid, void *context);
	void *context;
	uint64_t found, unreadable;
};

void namespaces_walk(struct namespace_walk *walk);
/* The caller's own, or a negative errno if it may not enter that, and so has no way back. */
int namespace_open_home(void);
/* Does the work in that namespace, and returns home. */
int namespace_work_in(int namespace_fd, int home_fd, int (*work)(void *context), void *context);
