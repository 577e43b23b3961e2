/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "base/histogram.h"
#include "common/json.h"

/* The member "histogram": the buckets of nanoseconds that are not empty. */
void trace_put_histogram(struct json_object *object, const struct histogram *times);
