// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/domain.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"

enum {
	/* __IOMMU_DOMAIN_PAGING and __IOMMU_DOMAIN_DMA_API, which are macros and so not in BTF */
	DMA_DOMAIN = 3,
	X86_LEVEL_BITS = 9,
	GENERIC_LEVEL_MASK = 7,
	AMD_MODE_V2 = 2,
	ARM_LEVELS = 4,
	ARM_MOST_ROOT_BITS = 17,
};

enum {
	KOBJECT,
	GROUP,
	DEVICE_IOMMU,
	PRIVATE,
	GROUP_DOMAIN,
	TYPE,
	APERTURE_END,
	/* The driver's data for the device, and its domain, must agree on one pointer. */
	PRIVATE_POINTER,
	OWN_DOMAIN,
	OWN,
};

#define COMMON_PATHS                                                 \
	[KOBJECT] = { "device", "kobj", FIELD_STRUCT },              \
	[GROUP] = { "device", "iommu_group", FIELD_POINTER },        \
	[DEVICE_IOMMU] = { "device", "iommu", FIELD_POINTER },       \
	[PRIVATE] = { "dev_iommu", "priv", FIELD_POINTER },          \
	[GROUP_DOMAIN] = { "iommu_group", "domain", FIELD_POINTER }, \
	[TYPE] = { "iommu_domain", "type", FIELD_NUMBER },           \
	[APERTURE_END] = { "iommu_domain", "geometry.aperture_end", FIELD_NUMBER }

/* Since Linux 6.19 the x86 drivers share one implementation, which tags the root with its level. */
static void take_generic_top(struct io_table *table, uint64_t top)
{
	table->root = top & ~(uint64_t)GENERIC_LEVEL_MASK;
	table->levels = (top & GENERIC_LEVEL_MASK) + 1;
}

enum {
	INTEL_PGD = OWN,
	INTEL_AGAW,
	INTEL_FIRST_STAGE_TOP,
	INTEL_SECOND_STAGE_TOP,
};

static const struct path intel_paths[] = {
	COMMON_PATHS,
	[PRIVATE_POINTER] = { "device_domain_info", "domain", FIELD_POINTER },
	[OWN_DOMAIN] = { "dmar_domain", "domain", FIELD_STRUCT },
	[INTEL_PGD] = { "dmar_domain", "pgd", FIELD_POINTER, true },
	[INTEL_AGAW] = { "dmar_domain", "agaw", FIELD_NUMBER, true },
	[INTEL_FIRST_STAGE_TOP] = { "dmar_domain", "fspt.x86_64_pt.common.top_of_table",
				    FIELD_NUMBER, true },
	[INTEL_SECOND_STAGE_TOP] = { "dmar_domain", "sspt.vtdss_pt.common.top_of_table",
				     FIELD_NUMBER, true },
};

static bool has(const struct walk *walk, int field)
{
	return walk->fields[field].path;
}

static uint64_t locate_intel(struct walk *walk, uint64_t own, struct io_table *table)
{
	table->format = IO_FORMAT_VTD;
	if (has(walk, INTEL_PGD) && has(walk, INTEL_AGAW)) {
		table->root = walk_follow(walk, own, INTEL_PGD);
		table->levels = (unsigned int)walk_read(walk, own, INTEL_AGAW) + 2;
	} else if (has(walk, INTEL_SECOND_STAGE_TOP) &&
		   walk_member(walk, own, INTEL_FIRST_STAGE_TOP) ==
			   walk_member(walk, own, INTEL_SECOND_STAGE_TOP)) {
		take_generic_top(table, walk_read(walk, own, INTEL_SECOND_STAGE_TOP));
	}
	return own;
}

enum {
	AMD_ROOT = OWN,
	AMD_LEVELS,
	AMD_PGD,
	AMD_MODE,
	AMD_V1_TOP,
	AMD_V2_TOP,
};

static const struct path amd_paths[] = {
	COMMON_PATHS,
	[PRIVATE_POINTER] = { "iommu_dev_data", "domain", FIELD_POINTER },
	[OWN_DOMAIN] = { "protection_domain", "domain", FIELD_STRUCT },
	[AMD_ROOT] = { "protection_domain", "iop.root", FIELD_POINTER, true },
	[AMD_LEVELS] = { "protection_domain", "iop.mode", FIELD_NUMBER, true },
	[AMD_PGD] = { "protection_domain", "iop.pgd", FIELD_POINTER, true },
	[AMD_MODE] = { "protection_domain", "pd_mode", FIELD_NUMBER, true },
	[AMD_V1_TOP] = { "protection_domain", "amdv1.amdpt.common.top_of_table", FIELD_NUMBER,
			 true },
	[AMD_V2_TOP] = { "protection_domain", "amdv2.x86_64_pt.common.top_of_table", FIELD_NUMBER,
			 true },
};

static uint64_t locate_amd(struct walk *walk, uint64_t own, struct io_table *table)
{
	table->format = IO_FORMAT_AMD_V1;
	if (has(walk, AMD_MODE) && has(walk, AMD_V1_TOP) && has(walk, AMD_V2_TOP)) {
		bool is_v2 = walk_read(walk, own, AMD_MODE) == AMD_MODE_V2;

		table->format = is_v2 ? IO_FORMAT_AMD_V2 : IO_FORMAT_AMD_V1;
		take_generic_top(table, walk_read(walk, own, is_v2 ? AMD_V2_TOP : AMD_V1_TOP));
	} else if (has(walk, AMD_PGD) && walk_read(walk, own, AMD_PGD)) {
		table->format = IO_FORMAT_AMD_V2;
		table->root = walk_follow(walk, own, AMD_PGD);
		table->levels = walk_read(walk, table->domain, APERTURE_END) >> 55 == 1 ? 5 : 4;
	} else if (has(walk, AMD_ROOT) && has(walk, AMD_LEVELS)) {
		table->root = walk_follow(walk, own, AMD_ROOT);
		table->levels = (unsigned int)walk_read(walk, own, AMD_LEVELS);
	}
	return own;
}

enum {
	ARM_SMMU = OWN,
	ARM_DOMAIN_OPS,
	ARM_OPS,
	ARM_PGD,
	ARM_TTBR,
	ARM_START_LEVEL,
	ARM_LEVEL_BITS,
	ARM_ROOT_BITS,
};

/* SMMUv2's driver has an arm_smmu_domain too, whose own member `domain` lies elsewhere. */
static const struct path arm_paths[] = {
	COMMON_PATHS,
	[PRIVATE_POINTER] = { "arm_smmu_master", "smmu", FIELD_POINTER },
	[OWN_DOMAIN] = { "arm_smmu_domain", "domain", FIELD_STRUCT, .beside = "nr_ats_masters" },
	[ARM_SMMU] = { "arm_smmu_domain", "smmu", FIELD_POINTER },
	[ARM_DOMAIN_OPS] = { "arm_smmu_domain", "pgtbl_ops", FIELD_POINTER },
	[ARM_OPS] = { "arm_lpae_io_pgtable", "iop.ops", FIELD_STRUCT },
	[ARM_PGD] = { "arm_lpae_io_pgtable", "pgd", FIELD_POINTER },
	/* Stage 2 keeps its own in the same place. */
	[ARM_TTBR] = { "arm_lpae_io_pgtable", "iop.cfg.arm_lpae_s1_cfg.ttbr", FIELD_NUMBER },
	[ARM_START_LEVEL] = { "arm_lpae_io_pgtable", "start_level", FIELD_NUMBER },
	[ARM_LEVEL_BITS] = { "arm_lpae_io_pgtable", "bits_per_level", FIELD_NUMBER },
	[ARM_ROOT_BITS] = { "arm_lpae_io_pgtable", "pgd_bits", FIELD_NUMBER },
};

static uint64_t locate_arm(struct walk *walk, uint64_t own, struct io_table *table)
{
	uint64_t data = walk_container(walk, walk_follow(walk, own, ARM_DOMAIN_OPS), ARM_OPS);

	table->format = IO_FORMAT_ARM;
	table->root = walk_follow(walk, data, ARM_PGD);
	table->physical_root = walk_follow(walk, data, ARM_TTBR);
	table->levels = ARM_LEVELS - (unsigned int)walk_read(walk, data, ARM_START_LEVEL);
	table->level_bits = (unsigned int)walk_read(walk, data, ARM_LEVEL_BITS);
	table->root_bits = (unsigned int)walk_read(walk, data, ARM_ROOT_BITS);
	walk_require(
		walk,
		(table->level_bits == 9 || table->level_bits == 11 || table->level_bits == 13) &&
			table->root_bits <= ARM_MOST_ROOT_BITS && table->levels <= ARM_LEVELS,
		"its shape is none that an SMMU has");
	return walk_follow(walk, own, ARM_SMMU);
}

static const struct vendor {
	const char *unit; /* how the names in /sys/class/iommu start */
	const struct path *paths;
	size_t path_count;
	/* Returns what PRIVATE_POINTER must be. */
	uint64_t (*locate)(struct walk *walk, uint64_t own, struct io_table *table);
} vendors[] = {
	{ "dmar", intel_paths, ARRAY_SIZE(intel_paths), locate_intel },
	{ "ivhd", amd_paths, ARRAY_SIZE(amd_paths), locate_amd },
	{ "smmu3.", arm_paths, ARRAY_SIZE(arm_paths), locate_arm },
};

static const struct vendor *vendor_of(int folder)
{
	char link[PATH_MAX] = "";

	if (readlinkat(folder, "iommu", link, sizeof(link) - 1) > 0)
		for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
			if (starts_with(basename(link), vendors[i].unit))
				return &vendors[i];
	return NULL;
}

static void locate(struct walk *walk, const struct vendor *vendor, uint64_t device,
		   struct io_table *table)
{
	uint64_t group = walk_follow(walk, device, GROUP), private, expected;

	*table = (struct io_table){ .level_bits = X86_LEVEL_BITS, .root_bits = X86_LEVEL_BITS };
	table->domain_pointer = walk_member(walk, group, GROUP_DOMAIN);
	table->domain = walk_follow(walk, group, GROUP_DOMAIN);
	walk_require(walk, (walk_read(walk, table->domain, TYPE) & DMA_DOMAIN) == DMA_DOMAIN,
		     "its domain does not translate for the kernel's drivers");
	expected = vendor->locate(walk, walk_container(walk, table->domain, OWN_DOMAIN), table);
	private = walk_follow(walk, walk_follow(walk, device, DEVICE_IOMMU), PRIVATE);
	walk_require(walk, walk_read(walk, private, PRIVATE_POINTER) == expected,
		     "the IOMMU's driver has another domain for it");
	walk_require(walk, table->root && table->levels && table->levels <= IO_MOST_LEVELS,
		     "this kernel keeps it in a way that is not known");
}

int io_table_locate(struct kernel *kernel, const char *pci, struct io_table *table,
		    struct error *error)
{
	AUTO_FREE char *path = xasprintf("/sys/bus/pci/devices/%s", pci);
	AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct walk walk = { .memory = kernel_memory(kernel) };
	const struct vendor *vendor;
	uint64_t kobject;
	int err;

	if (folder < 0)
		return error_errno(error, -errno, "cannot open %s", path);
	vendor = vendor_of(folder);
	if (!vendor)
		return error_set(error, -EOPNOTSUPP, "its IOMMU is not VT-d, AMD-Vi or SMMUv3");
	err = kernel_layout(kernel, NULL, vendor->paths, vendor->path_count, &walk.fields, error) ?:
		      kernel_find_kobject(kernel, folder, &kobject, error);
	if (err)
		return err;
	locate(&walk, vendor, walk_container(&walk, kobject, KOBJECT), table);
	return walk.err ? error_set(error, walk.err, "%s", walk.error.text) : 0;
}
