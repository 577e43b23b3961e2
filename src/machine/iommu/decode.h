/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a unit's registers say. */
#pragma once

#include "base/buffer.h"
#include "machine/iommu/registers.h"

/* "intel", "amd", "arm" or "other" */
const char *iommu_vendor_name(enum iommu_vendor vendor);
/* From the name of its folder in /sys/class/iommu. */
enum iommu_vendor iommu_vendor_of(const char *unit_name);

uint64_t field_value(const struct register_field *field, uint64_t word);
/* Appends the meaning, and the figure if the raw value is not it: "address bits: 48". */
void field_describe(const struct register_field *field, uint64_t word, struct buffer *out);
/* The set bits that no field covers. */
uint64_t iommu_unknown_bits(const struct iommu_unit *unit, enum iommu_register which);
/* The raw value of the field of that name. */
struct fact iommu_field(const struct iommu_unit *unit, const char *name);
/* The one-bit fields that are set. For AMD: what the kernel prints at boot. Free the items. */
struct strings iommu_flags(const struct iommu_unit *unit);

bool iommu_same_registers(const struct iommu_unit *a, const struct iommu_unit *b);
/* Whether any two units differ in those bits of a register that both have. */
bool iommu_bits_differ(const struct iommu_state *state, enum iommu_register which, uint64_t mask);
uint64_t field_mask(const struct register_field *field);
/* The fields in which units differ, and "ecap bit 5" for bits without one. */
struct strings iommu_differences(const struct iommu_state *state, struct arena *arena);

/* AMD's sysfs file `features`: one word, or two in either order. -EINVAL if it is neither. */
int iommu_set_amd_features(struct iommu_unit *unit, const char *text);

/* What matters for RDMA, whoever made the unit. `unit` may be NULL. */
struct iommu_traits {
	enum truth caching_mode, coherent_walks, pages_2m, pages_1g;
	struct fact domains_supported;
};

struct iommu_traits iommu_traits(const struct iommu_unit *unit);
/* Of a domain type as the kernel spells it. */
enum truth domain_translates(const char *domain);
/* "strict", "lazy" or NULL. */
const char *domain_flush(const char *domain);
