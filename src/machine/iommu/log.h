/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* IOMMU registers, the default domain and faults in a kernel log, a mail or a listing of sysfs. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "machine/model/iommu.h"

#define IOMMU_LOG_LIMIT (256 * MIB)

/*
 * Adds each unit once, however often it is quoted, and changes `text`.
 * -ENODATA without any of the three, -EINVAL for a value that is no register.
 */
int iommu_parse_log(struct buffer *text, struct arena *arena, struct iommu_state *state,
		    struct error *error);
