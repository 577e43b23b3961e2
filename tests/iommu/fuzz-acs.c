// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/iommu/acs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	acs_redirects(data, size);
	return 0;
}
