/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "base/error.h"
#include "common/json.h"

/* Saved JSON as it is, or the report of a capture. The error names the file and the cause. */
int diff_read(const char *path, struct json_object **document, struct error *error);
/* Puts the file's name before the error, and returns `err`. */
int diff_blame(const char *path, int err, struct error *error);
