/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a container that we run in keeps from us, and the ways round it that its rights allow. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/*
 * Whether we are in a container. `lacks` gets what it was not given, in the words of a Kubernetes
 * manifest with commas between them. `confined` says that one of those can hide a user.
 */
bool container_examine(struct buffer *lacks, bool *confined);

/* Reads a file of the running machine. The mounts, and cgroups of others, are the host's. */
int container_fetch_file(const char *path, struct buffer *answer);
