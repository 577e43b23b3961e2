// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* PCI functions and what hangs on each, from lspci, udev's database and ethtool -i. */
#include <fnmatch.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "host/capture/tree.h"
#include "host/sosreport/sosreport.h"

#define HEX4 "[[:xdigit:]][[:xdigit:]][[:xdigit:]][[:xdigit:]]"

enum {
	LAST_ROUTING_ID = 0xffff,
	MOST_VFS = 1 << 17,
};

/* The place here of a path below /sys/devices: from its last PCI function on, if it has one. */
static const char *folder_of(struct sosreport *sos, const char *path)
{
	const char *function = NULL;

	for (const char *at = path; (at = strchr(at, '/'));) {
		AUTO_FREE char *name = NULL;

		at++;
		name = xmemdup(at, strcspn(at, "/"));
		if (is_pci_address(name))
			function = at;
	}
	if (function)
		return arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s", function);
	return arena_printf(&sos->arena, "/sys%s", path);
}

static void put_driver(struct sosreport *sos, const char *folder, const char *bus,
		       const char *driver)
{
	AUTO_FREE char *target = NULL;

	if (!sos_is_name(driver))
		return;
	target = xasprintf("/sys/bus/%s/drivers/%s", bus, driver);
	sos_put_link(sos, target, "%s/driver", folder);
}

/* Takes VVVV:DDDD. */
static void put_ids(struct sosreport *sos, const char *folder, const char *ids)
{
	char vendor[8];

	if (!ids || fnmatch(HEX4 ":" HEX4, ids, 0))
		return;
	snprintf(vendor, sizeof(vendor), "%.4s", ids);
	sos_put(sos, vendor, "%s/vendor", folder);
	sos_put(sos, strchr(ids, ':') + 1, "%s/device", folder);
}

static void copy_file(struct sosreport *sos, const char *netdev, const char *from,
		      const char *folder)
{
	AUTO_FREE char *path = xasprintf("/sys/class/net/%s/%s", netdev, from);
	AUTO_BUFFER struct buffer text = { 0 };

	if (!sos->tree->fetch(sos->tree, FETCH_FILE, path, &text))
		sos_put(sos, trim(buffer_text(&text)), "%s/%s", folder, last_component(from));
}

static void follow_netdev(struct sosreport *sos, const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/class/net/%s", name);
	AUTO_BUFFER struct buffer target = { 0 };
	AUTO_FREE char *parent = NULL;
	const char *devices, *folder, *net;

	if (sos->tree->fetch(sos->tree, FETCH_LINK, path, &target))
		return;
	devices = strstr(buffer_text(&target), "/devices/");
	if (!devices)
		return;
	folder = folder_of(sos, devices);
	sos_place(sos, SOS_NET, name, folder);
	copy_file(sos, name, "flags", folder);
	net = strstr(folder, "/net/");
	parent = xmemdup(folder, net ? (size_t)(net - folder) : 0);
	if (is_pci_address(last_component(parent)))
		copy_file(sos, name, "device/numa_node", parent);
}

void sos_follow_netdevs(struct sosreport *sos)
{
	AUTO_BUFFER struct buffer names = { 0 };

	sos->tree->fetch(sos->tree, FETCH_LIST, "/sys/class/net", &names);
	for (char *rest = names.data, *name; (name = strsep(&rest, "/"));)
		if (sos_is_name(name))
			follow_netdev(sos, name);
}

struct udev_entry {
	const char *path, *subsystem, *driver, *ids;
};

static void put_udev_entry(struct sosreport *sos, const struct udev_entry *entry)
{
	const char *folder, *name;

	if (!entry->path || !starts_with(entry->path, "/devices/") ||
	    !streq_any(entry->subsystem, "pci", "auxiliary", "net", "infiniband"))
		return;
	folder = folder_of(sos, entry->path);
	name = last_component(folder);
	if (streq_any(entry->subsystem, "net", "infiniband")) {
		sos_place(sos, streq(entry->subsystem, "net") ? SOS_NET : SOS_INFINIBAND, name,
			  folder);
		return;
	}
	if (!sos_is_name(name))
		return;
	memory_add_folder(sos->store, folder);
	put_driver(sos, folder, entry->subsystem, entry->driver);
	put_ids(sos, folder, entry->ids);
	if (streq(entry->subsystem, "auxiliary"))
		sos_put_link(sos, folder, "/sys/bus/auxiliary/devices/%s", name);
}

static const char *after(const char *text, const char *prefix)
{
	return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

void sos_parse_udev(struct sosreport *sos, const char *file, char *text)
{
	struct udev_entry entry = { 0 };

	for_each_line(line, text) {
		line = trim(line);
		if (after(line, "P: ")) {
			put_udev_entry(sos, &entry);
			entry = (struct udev_entry){ after(line, "P: ") };
		}
		entry.subsystem = entry.subsystem ?: after(line, "E: SUBSYSTEM=");
		entry.driver = after(line, "E: DRIVER=") ?: entry.driver;
		entry.ids = after(line, "E: PCI_ID=") ?: entry.ids;
	}
	put_udev_entry(sos, &entry);
}

struct lspci {
	struct sosreport *sos;
	const char *address, *folder; /* of the function being read */
	uint64_t vfs;
	struct map pf_of_vf;
};

/* lspci leaves the domain out where all are 0. */
static const char *full_address(struct sosreport *sos, const char *word)
{
	char address[32];

	snprintf(address, sizeof(address), "%s%.20s", strlen(word) < 8 ? "0000:" : "", word);
	return is_pci_address(address) ? arena_strdup(&sos->arena, address) : NULL;
}

/* -nn writes "Ethernet controller [0200]: Name [15b3:1021]", and -n "0200: 15b3:1021". */
static void start_function(struct lspci *lspci, const char *address, char *const *words)
{
	struct sosreport *sos = lspci->sos;
	const char *pf = map_get(&lspci->pf_of_vf, address);

	lspci->address = address;
	lspci->folder = arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s", address);
	lspci->vfs = 0;
	memory_add_folder(sos->store, lspci->folder);
	if (pf)
		sos_put_link(sos, pf, "%s/physfn", lspci->folder);
	for (; *words; words++) {
		char *word = *words + (**words == '['), class[8];

		if (!fnmatch(HEX4 "]:", word, 0) || !fnmatch(HEX4 ":", word, 0)) {
			snprintf(class, sizeof(class), "%.4s00", word);
			sos_put(sos, class, "%s/class", lspci->folder);
		}
		word[strcspn(word, "]")] = '\0';
		put_ids(sos, lspci->folder, word);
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

static void read_detail(struct lspci *lspci, const char *line)
{
	struct sosreport *sos = lspci->sos;
	uint64_t offset, stride;

	put_driver(sos, lspci->folder, "pci", after(line, "Kernel driver in use: "));
	sos_put(sos, after(line, "NUMA node: "), "%s/numa_node", lspci->folder);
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
			start_function(&lspci, address, words + 1);
		else if (lspci.folder)
			read_detail(&lspci, trim(line));
		/* It comes last. A second one is that of a function whose first line is lost. */
		if (starts_with(trim(line), "Kernel driver in use:"))
			lspci.folder = NULL;
	}
	map_release(&lspci.pf_of_vf);
}

void sos_parse_ethtool(struct sosreport *sos, const char *file, char *text)
{
	const char *netdev = after(file, "ethtool_-i_");

	for_each_line(line, text) {
		const char *key = next_word(&line), *address = next_word(&line);
		AUTO_FREE char *folder = NULL;

		if (!streq(key, "bus-info:") || !address || !is_pci_address(address))
			continue;
		folder = xasprintf(SOS_PCI_DEVICES "/%s/net/%s", address, netdev);
		sos_place(sos, SOS_NET, netdev, folder);
	}
}
