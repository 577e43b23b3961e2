/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"

/* The process with that pid, which is read the first time. NULL if `pid` is not one. */
const struct process *collect_process(struct collector *collector, const char *pid);
