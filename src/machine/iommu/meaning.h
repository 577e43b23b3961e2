/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What each fact means for RDMA, in the words that the report and `iommu` share. */
#pragma once

#define MEANS_STRICT \
	"Each unmapping waits until the IOMMU has forgotten the address. That is the safest mode, and the slowest for NFS/RDMA, NVMe-oF and programs that register memory often."
#define MEANS_LAZY \
	"Unmappings are flushed in batches, which is cheaper than strict mode, but the device can reach freed memory for a moment."
#define MEANS_MERGING "A scatter list can merge into one entry."
#define MEANS_UNTRANSLATED \
	"Mapping costs almost nothing, but the device can reach all memory, and scatter lists are not merged. The loss of merging has broken NFS/RDMA, so pass-through is no blanket cure."
#define MEANS_CACHING_MODE \
	"New mappings need a flush too. This is usually a virtual IOMMU, where each one traps to the hypervisor and registering memory is slow."
#define MEANS_INCOHERENT \
	"The CPU must flush its cache for every page table entry that it writes, so a mapping costs more with each page, however well its list merges."
#define MEANS_REDIRECTED \
	"Traffic between the NIC and the GPU (GPUDirect RDMA) goes up to the CPU and back, which lowers bandwidth and adds latency."
