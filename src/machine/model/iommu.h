/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A machine's IOMMUs, and what stands between its devices and memory. */
#pragma once

#include "machine/model/function.h"

enum iommu_vendor {
	IOMMU_OTHER,
	IOMMU_INTEL,
	IOMMU_AMD,
	IOMMU_ARM,
	IOMMU_VENDORS,
};

enum iommu_register {
	INTEL_CAP,
	INTEL_ECAP,
	AMD_EFR,
	AMD_EFR2,
	AMD_CAP,
	ARM_FEATURES, /* the SMMUv3 driver's own flags, not a register of the hardware */
	IOMMU_REGISTERS,
};

struct iommu_unit {
	const char *name; /* "dmar0"; NULL if the source does not say */
	enum iommu_vendor vendor;
	struct fact registers[IOMMU_REGISTERS];
	const char *version;
	struct fact address, domains_supported, domains_used;
	struct fact input_bits, output_bits; /* of an SMMU's addresses */
};

enum gpu_route {
	ROUTE_UNKNOWN,
	ROUTE_DIRECT,	    /* below one bridge, and no port redirects */
	ROUTE_REDIRECTED,   /* below one bridge, but ACS sends it up to the root complex */
	ROUTE_ROOT_COMPLEX, /* no bridge in common, so ACS changes nothing */
};

struct gpu_path {
	const char *gpu;
	enum gpu_route route;
	struct strings redirecting; /* the ports' addresses */
	const char *reason;	    /* for ROUTE_UNKNOWN */
};

struct iommu_device {
	const char *pci;
	const struct function *function; /* NULL for a device without RDMA */
	const char *domain;		 /* as in struct function */
	const struct iommu_unit *unit;
	struct fact group;
	bool peers_known;
	struct strings peers; /* the other devices of its group */
	ARRAY(struct gpu_path) gpu_paths;
};

/* The logged faults of one device that have the same access and reason. */
struct iommu_fault {
	const char *device;
	const char *access; /* "read", "write" or "interrupt"; NULL if the log does not say */
	const char *reason, *text; /* "0x71" or "IO_PAGE_FAULT", and the kernel's words; or NULL */
	uint64_t count;
	struct fact lowest, highest; /* of their addresses */
};

struct iommu_state {
	ARRAY(struct iommu_fault *) faults; /* from a log */
	ARRAY(struct iommu_unit *) units;
	ARRAY(struct iommu_device *) devices;
	const char *default_domain; /* from a log */
	bool has_log;
	bool has_devices; /* it is of a machine, not of bare registers */
};
