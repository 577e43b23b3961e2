// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/iommu/acs.h"

#include <linux/pci_regs.h>

enum {
	CAPABILITY_SIZE = 8,
	MOST_CAPABILITIES = (PCI_CFG_SPACE_EXP_SIZE - PCI_CFG_SPACE_SIZE) / CAPABILITY_SIZE,
	/* The bits that make the kernel's own peer-to-peer code give up on a path. */
	REDIRECTING = PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_EC,
};

static uint32_t read_word(const unsigned char *at)
{
	return at[0] | at[1] << 8;
}

enum truth acs_redirects(const unsigned char *config, size_t size)
{
	size_t at = PCI_CFG_SPACE_SIZE;

	if (size == PCI_CFG_SPACE_SIZE) /* conventional PCI */
		return TRUTH_NO;
	for (int i = 0; i < MOST_CAPABILITIES && at + CAPABILITY_SIZE <= size; i++) {
		uint32_t header = read_word(config + at) | read_word(config + at + 2) << 16;

		if (header == UINT32_MAX) /* the port did not answer */
			break;
		if (PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS)
			return truth_of(read_word(config + at + PCI_ACS_CTRL) & REDIRECTING);
		at = PCI_EXT_CAP_NEXT(header);
		if (at < PCI_CFG_SPACE_SIZE)
			return TRUTH_NO;
	}
	return TRUTH_UNKNOWN;
}
