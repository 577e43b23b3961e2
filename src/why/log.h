/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The failed verbs that a job's log or the kernel's tells of. */
#pragma once

#include "base/error.h"
#include "base/input.h"
#include "why/failure.h"

/* "-" is standard input. The log may have any size. Errors name the cause, not the file. */
int log_read(const char *path, struct failures *failures, struct error *error);
