/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which mounts may run over RDMA. Redaction keeps just those, so that it changes no verdict. */
#pragma once

#include <stdbool.h>

struct rdma_mount {
	const char *source, *point, *type;
	const char *option; /* the one that asks for RDMA, or NULL */
	bool is_o2ib;
};

/* Splits a line of /proc/mounts in place. False for any other mount. */
bool rdma_mount_parse(char *line, struct rdma_mount *mount);
