// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* PCI functions, their VFs, IOMMU groups and bridges, from lspci -vv. */
#include <endian.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <linux/pci_regs.h>

#include "base/parse.h"
#include "base/text.h"
#include "host/capture/tree.h"
#include "host/sosreport/sosreport.h"

enum {
	LAST_ROUTING_ID = 0xffff,
	MOST_VFS = 1 << 17,
	LONGEST_PLACE = 512,
};

/* Without -nn a function's first line has only these words. They are those that tell a GPU. */
static const struct {
	const char *words, *file, *text;
} names[] = {
	{ " VGA compatible controller: ", "class", "030000" },
	{ " 3D controller: ", "class", "030200" },
	{ " Display controller: ", "class", "038000" },
	{ " Processing accelerators: ", "class", "120000" },
	{ ": NVIDIA Corporation ", "vendor", "10de" },
	{ ": Advanced Micro Devices, Inc. [AMD/ATI] ", "vendor", "1002" },
};

struct lspci {
	struct sosreport *sos;
	const char *address, *folder; /* of the function being read */
	const char *place;	      /* its path below /sys/devices, if it `is_placed` */
	uint64_t vfs;
	const char *secondary; /* of a bridge: the bus below it */
	bool is_placed, shows_capabilities, has_acs;
	struct map pf_of_vf, bridge_by_bus; /* a folder; a place, by "0000:3b" */
};

/* lspci leaves the domain out where all are 0. */
static const char *full_address(struct sosreport *sos, const char *word)
{
	char address[32];

	snprintf(address, sizeof(address), "%s%.20s", strlen(word) < 8 ? "0000:" : "", word);
	return is_pci_address(address) ? arena_strdup(&sos->arena, address) : NULL;
}

/* A function with no bridge above it is on a root bus, unless the listing is only a part. */
static void place_function(struct lspci *lspci)
{
	struct sosreport *sos = lspci->sos;
	const char *address = lspci->address;
	AUTO_FREE char *bus = xmemdup(address, (size_t)(strrchr(address, ':') - address));
	const char *bridge = map_get(&lspci->bridge_by_bus, bus);
	AUTO_FREE char *link = xasprintf(SOS_PLACES "/%s", address);
	AUTO_BUFFER struct buffer known = { 0 };

	lspci->place = arena_printf(&sos->arena, "%s/%s", bridge ?: "/sys/devices", address);
	lspci->is_placed = bridge || !sos->is_part;
	/* A link that sos copied has the whole path. */
	if (lspci->is_placed && sos->store->fetch(sos->store, FETCH_LINK, link, &known))
		sos_put_link(sos, lspci->place, "%s", link);
}

static void add_bus(struct lspci *lspci)
{
	if (strlen(lspci->place) < LONGEST_PLACE && !ends_with(lspci->secondary, ":00"))
		map_put(&lspci->bridge_by_bus, lspci->secondary, (void *)lspci->place);
}

/* As much of a configuration space as the collector reads: one extended capability, ACS. */
static void put_acs(struct lspci *lspci, const char *flags)
{
	AUTO_FREE char *path = xasprintf("%s/config", lspci->folder);
	uint16_t config[PCI_CFG_SPACE_EXP_SIZE / 2] = { [PCI_CFG_SPACE_SIZE / 2] =
								htole16(PCI_EXT_CAP_ID_ACS) };

	config[(PCI_CFG_SPACE_SIZE + PCI_ACS_CTRL) / 2] =
		htole16((strstr(flags, "ReqRedir+") ? PCI_ACS_RR : 0) |
			(strstr(flags, "CmpltRedir+") ? PCI_ACS_CR : 0) |
			(strstr(flags, "EgressCtrl+") ? PCI_ACS_EC : 0));
	memory_add_file(lspci->sos->store, path, (char *)config, sizeof(config));
}

static void put_group(struct lspci *lspci, const char *number)
{
	struct sosreport *sos = lspci->sos;
	AUTO_FREE char *group = xasprintf("/sys/kernel/iommu_groups/%s", number);

	sos_put_link(sos, group, "%s/iommu_group", lspci->folder);
	if (!sos->is_part)
		sos_put_link(sos, lspci->folder, "%s/devices/%s", group, lspci->address);
}

/* -nn writes "Ethernet controller [0200]: Name [15b3:1021]", and -n "0200: 15b3:1021". */
static void start_function(struct lspci *lspci, const char *address, const char *line,
			   char *const *words)
{
	struct sosreport *sos = lspci->sos;
	const char *pf = map_get(&lspci->pf_of_vf, address);

	lspci->address = address;
	lspci->folder = arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s", address);
	lspci->vfs = 0;
	lspci->secondary = NULL;
	lspci->shows_capabilities = lspci->has_acs = false;
	place_function(lspci);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strstr(line, names[i].words))
			sos_put(sos, names[i].text, "%s/%s", lspci->folder, names[i].file);
	memory_add_folder(sos->store, lspci->folder);
	if (pf)
		sos_put_link(sos, pf, "%s/physfn", lspci->folder);
	for (; *words; words++) {
		char *word = *words + (**words == '['), class[8];

		if (!fnmatch(SOS_HEX4 "]:", word, 0) || !fnmatch(SOS_HEX4 ":", word, 0)) {
			snprintf(class, sizeof(class), "%.4s00", word);
			sos_put(sos, class, "%s/class", lspci->folder);
		}
		word[strcspn(word, "]")] = '\0';
		sos_put_ids(sos, lspci->folder, word);
	}
}

/* The figure after `label`, in a line of "Label: 1, Other label: 2". */
static bool find_figure(const char *line, const char *label, uint64_t *value)
{
	const char *at = strstr(line, label);
	AUTO_FREE char *digits = NULL;

	if (!at)
		return false;
	at += strlen(label);
	digits = xmemdup(at, strcspn(at, ","));
	return !parse_u64(trim(digits), value) && *value <= LAST_ROUTING_ID;
}

/* VFs follow their PF in the listing, at the routing ids that its SR-IOV capability gives. */
static void expect_vfs(struct lspci *lspci, uint64_t offset, uint64_t stride)
{
	const char *bus = strchr(lspci->address, ':') + 1;
	uint64_t id =
		(strtoull(bus, NULL, 16) << 8 | strtoull(strchr(bus, ':') + 1, NULL, 16) << 3 |
		 strtoull(strchr(bus, '.') + 1, NULL, 16)) +
		offset;

	for (; lspci->vfs && id <= LAST_ROUTING_ID && lspci->pf_of_vf.count < MOST_VFS;
	     lspci->vfs--, id += stride) {
		const char *vf =
			arena_printf(&lspci->sos->arena, "%.*s%02" PRIx64 ":%02" PRIx64 ".%" PRIx64,
				     (int)(bus - lspci->address), lspci->address, id >> 8,
				     id >> 3 & 0x1f, id & 7);

		if (map_get(&lspci->pf_of_vf, vf))
			return;
		map_put(&lspci->pf_of_vf, vf, (void *)lspci->folder);
	}
}

/* Only root sees the capabilities, and only -vv their settings. The driver's line follows them. */
static void read_bridge(struct lspci *lspci, const char *line)
{
	const char *bus = starts_with(line, "Bus: ") ? strstr(line, "secondary=") : NULL;

	if (bus)
		lspci->secondary = arena_printf(&lspci->sos->arena, "%.*s:%.2s",
						(int)strcspn(lspci->address, ":"), lspci->address,
						after_text(bus, "secondary="));
	if (!lspci->secondary)
		return;
	if ((bus && lspci->is_placed) || strstr(line, ") Root Port"))
		add_bus(lspci);
	lspci->shows_capabilities |= starts_with(line, "Capabilities: [");
	lspci->has_acs |=
		starts_with(line, "ACSCtl:") || ends_with(line, "Access Control Services");
	if (starts_with(line, "ACSCtl:") && strstr(line, "DirectTrans"))
		put_acs(lspci, line);
	else if (starts_with(line, "Kernel driver in use:") && lspci->shows_capabilities &&
		 !lspci->has_acs)
		put_acs(lspci, "");
}

/* The count is of the table's entries. A driver may use few of them: mlx5 starts with two. */
static void read_msix(struct lspci *lspci, const char *line)
{
	char enabled, entries[8];

	if (sscanf(line, "Capabilities: [%*[^]]] MSI-X: Enable%c Count=%4[0-9]", &enabled,
		   entries) != 2)
		return;
	sos_put(lspci->sos, entries, "%s/msix_entries", lspci->folder);
	sos_put(lspci->sos, enabled == '-' ? "0" : "1", "%s/msix_enabled", lspci->folder);
}

static void read_detail(struct lspci *lspci, const char *line)
{
	struct sosreport *sos = lspci->sos;
	const char *group = after_text(line, "IOMMU group: ");
	uint64_t offset, stride, number;

	read_bridge(lspci, line);
	read_msix(lspci, line);
	if (!parse_u64(group, &number))
		put_group(lspci, group);
	sos_put_driver(sos, lspci->folder, "pci", after_text(line, "Kernel driver in use: "));
	sos_put(sos, after_text(line, "NUMA node: "), "%s/numa_node", lspci->folder);
	if (strstr(line, "SW_MNG"))
		sos_put(sos, line, "%s/vpd", lspci->folder);
	if (find_figure(line, "Number of VFs:", &lspci->vfs)) {
		AUTO_FREE char *count = xasprintf("%" PRIu64, lspci->vfs);

		sos_put(sos, count, "%s/sriov_numvfs", lspci->folder);
	}
	if (find_figure(line, "VF offset:", &offset) && find_figure(line, "stride:", &stride))
		expect_vfs(lspci, offset, stride);
}

void sos_parse_lspci(struct sosreport *sos, const char *file, char *text)
{
	struct lspci lspci = { sos };

	for_each_line(line, text) {
		AUTO_FREE char *copy = xstrdup(line);
		char *words[SOS_MOST_WORDS];
		const char *address;

		sos_split(copy, words);
		address = words[0] ? full_address(sos, words[0]) : NULL;
		if (address)
			start_function(&lspci, address, line, words + 1);
		else if (lspci.folder)
			read_detail(&lspci, trim(line));
		/* It comes last. A second one is that of a function whose first line is lost. */
		if (starts_with(trim(line), "Kernel driver in use:"))
			lspci.folder = NULL;
	}
	map_release(&lspci.pf_of_vf);
	map_release(&lspci.bridge_by_bus);
}
