/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether BPF programs can read this kernel. A build without BPF has this too. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* In this process's effective set. */
bool has_capability(unsigned int number);

/*
 * 0, or the obstacle, in words that follow "cannot ...: ".
 *   -ENOSYS  built without BPF
 *   -EPERM   no root
 *   -EACCES  confidentiality lockdown (integrity lockdown is no obstacle)
 *   -ENOENT  no BTF
 */
int bpf_check_available(struct error *error);
