/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "common/json.h"
#include "machine/model/iommu.h"

/* `verbose` adds every field of every register. */
void render_iommu(FILE *out, const struct iommu_state *state, bool verbose);
struct json_object *iommu_json(const struct iommu_state *state);

/* For the files behind these two. */
void render_iommu_registers(FILE *out, const struct iommu_state *state, bool verbose);
/* Its name, or "unit 2" for the second of a log that gives none. For the caller to free. */
char *iommu_unit_label(const struct iommu_state *state, size_t index);
