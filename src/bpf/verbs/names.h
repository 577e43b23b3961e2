/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of verbs and of firmware commands. Returned by value, as some are made up of numbers.
 */
#pragma once

#include <stdint.h>

#include "bpf/verbs/shared.h"

struct verb_name {
	char text[VERBS_NAME_SIZE];
};

/* As libibverbs has it, without ibv_, however the kernel was asked: "reg_mr", "rdma_connect". */
struct verb_name verb_name(struct verb_id verb);
/* Whether a verb of that name registers memory, and so has a size. */
bool verb_has_bytes(const char *name);
/* Whether its time is spent waiting for a peer, by design. */
bool verb_is_idle(const char *name);

/* As in mlx5's debugfs and log: "ALLOC_PD". */
struct verb_name firmware_command_name(uint32_t opcode);
/* "limits exceeded" */
const char *firmware_status_text(uint32_t status);
