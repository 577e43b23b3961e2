// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Vital product data, which the host fetches four bytes at a time through configuration space. */
#include "connectx.h"

enum {
	VPD_AT = 0x48,
	NAME_TAG = 0x82,
	FIELDS_TAG = 0x90,
	END_TAG = 0x78,
};

static void put_resource(GString *vpd, uint8_t tag, const char *bytes, size_t size)
{
	g_string_append_len(vpd, (char[]){ (char)tag, (char)size, (char)(size >> 8) }, 3);
	g_string_append_len(vpd, bytes, (gssize)size);
}

static void describe(const struct connectx *cx, GString *vpd)
{
	static const char name[] = "Emulated ConnectX";
	/* Both have one length, since the kernel measures the VPD only once. */
	const char *vendor = cx->knobs.nvswitch ? "MLX:SMDL=SW_MNG" : "MLX:SMDL=NORMAL";
	g_autofree char *fields = g_strdup_printf("VA%c%s", (int)strlen(vendor), vendor);

	put_resource(vpd, NAME_TAG, name, strlen(name));
	put_resource(vpd, FIELDS_TAG, fields, strlen(fields));
	g_string_append_c(vpd, END_TAG);
}

void cx_add_vpd(struct connectx *cx)
{
	pci_add_capability(&cx->pci, PCI_CAP_ID_VPD, VPD_AT, PCI_CAP_VPD_SIZEOF, &error_fatal);
	pci_set_word(cx->pci.wmask + VPD_AT + PCI_VPD_ADDR, UINT16_MAX);
}

/* The host writes an address with the flag clear, and waits for the flag. */
void cx_answer_vpd(struct connectx *cx)
{
	uint8_t *registers = cx->pci.config + VPD_AT;
	size_t address = pci_get_word(registers + PCI_VPD_ADDR);
	g_autoptr(GString) vpd = g_string_new(NULL);

	if (address & PCI_VPD_ADDR_F)
		return;
	describe(cx, vpd);
	for (size_t i = 0; i < 4; i++)
		registers[PCI_VPD_DATA + i] = address + i < vpd->len ? vpd->str[address + i] : 0;
	pci_set_word(registers + PCI_VPD_ADDR, address | PCI_VPD_ADDR_F);
}
