/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes that run a driver's probe or remove, which can block for ever and cannot be killed. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Not ETIMEDOUT, which a probe may return itself. */
#define ERR_STUCK (-EINPROGRESS)

/* ERR_STUCK if the write has not returned in time. It is then still under way. */
int sysfs_write(const char *path, const char *text, int64_t timeout_ms, struct error *error);
/* When the last one that has returned entered the kernel, by monotonic_ns(). */
int64_t sysfs_last_write_ns(void);
/* Whether such a write, by any run, is still under way. */
bool sysfs_write_is_pending(void);
