/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fields of each IOMMU's capability registers. */
#pragma once

#include "machine/model/iommu.h"

/* How a field's raw value becomes a figure. */
enum field_scale {
	SCALE_PLAIN,
	SCALE_PLUS_ONE,
	SCALE_POWER_OF_TWO,
	SCALE_OFFSET,
	SCALE_DOMAINS,
	SCALE_TABLE_WIDTHS,
	SCALE_PAGE_SIZES,
};

struct register_field {
	const char *name; /* NULL ends a table */
	unsigned int high, low;
	const char *meaning;
	enum field_scale scale;
};

struct register_layout {
	const char *name; /* "ecap" */
	enum iommu_vendor vendor;
	const struct register_field *fields;
};

extern const struct register_layout iommu_layouts[IOMMU_REGISTERS];
