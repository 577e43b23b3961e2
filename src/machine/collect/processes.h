/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"

/* The process of that thread, which is read the first time. NULL if `task` is no number. */
const struct process *collect_process(struct collector *collector, const char *task);
