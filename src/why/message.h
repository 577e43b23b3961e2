/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What one line of a log says. Libraries word their messages freely, so this goes by shape: a sign
 * of failure, an action beside an RDMA object, and an errno by name, number or text.
 */
#pragma once

#include <stdbool.h>

#include "why/failure.h"

enum {
	LONGEST_MESSAGE = 4096,
};

struct message {
	char verb[48];	 /* empty if it names none */
	char device[64]; /* likewise */
	uint64_t pid;
	int error;
	enum cause hint;  /* what its other words point to */
	bool host_memory; /* it says that the buffer is no GPU's */

	/* Of a command that mlx5's firmware refused. */
	char command[48];
	unsigned int status, syndrome;
};

/* False if the line tells of no failed verb. It is at most LONGEST_MESSAGE long. */
bool message_parse(const char *line, struct message *message);
