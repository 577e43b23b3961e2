// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What hangs on each PCI function, from udev's database and the links that sos copied. */
#include <fnmatch.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "host/capture/tree.h"
#include "host/sosreport/sosreport.h"

/* The place here of a path below /sys/devices: from its last PCI function on, if it has one. */
static const char *folder_of(struct sosreport *sos, const char *path)
{
	const char *function = NULL;
	AUTO_FREE char *place = NULL;

	for (const char *at = path; (at = strchr(at, '/'));) {
		AUTO_FREE char *name = NULL;

		at++;
		name = xmemdup(at, strcspn(at, "/"));
		if (is_pci_address(name))
			function = at;
	}
	if (!function)
		return arena_printf(&sos->arena, "/sys%s", path);
	place = xasprintf("/sys%.*s", (int)(strchrnul(function, '/') - path), path);
	sos_put_link(sos, place, SOS_PLACES "/%s", last_component(place));
	return arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s", function);
}

void sos_put_driver(struct sosreport *sos, const char *folder, const char *bus, const char *driver)
{
	AUTO_FREE char *target = NULL;

	if (!sos_is_name(driver))
		return;
	target = xasprintf("/sys/bus/%s/drivers/%s", bus, driver);
	sos_put_link(sos, target, "%s/driver", folder);
}

void sos_put_ids(struct sosreport *sos, const char *folder, const char *ids)
{
	char vendor[8];

	if (!ids || fnmatch(SOS_HEX4 ":" SOS_HEX4, ids, 0))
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

static void follow_link(struct sosreport *sos, enum sos_class class, const char *path)
{
	AUTO_BUFFER struct buffer target = { 0 };
	const char *name = last_component(path), *devices, *folder, *parent;

	if (sos->tree->fetch(sos->tree, FETCH_LINK, path, &target))
		return;
	devices = strstr(buffer_text(&target), "/devices/");
	if (!devices)
		return;
	folder = folder_of(sos, devices);
	sos_place(sos, class, name, folder);
	if (class != SOS_NET)
		return;
	copy_file(sos, name, "flags", folder);
	parent = sos_parent(sos, folder);
	if (is_pci_address(last_component(parent)))
		copy_file(sos, name, "device/numa_node", parent);
}

static void follow_class(struct sosreport *sos, enum sos_class class, const char *folder)
{
	AUTO_BUFFER struct buffer names = { 0 };

	sos->tree->fetch(sos->tree, FETCH_LIST, folder, &names);
	for (char *rest = names.data, *name; (name = strsep(&rest, "/"));)
		if (sos_is_name(name))
			follow_link(sos, class, arena_printf(&sos->arena, "%s/%s", folder, name));
}

void sos_follow_classes(struct sosreport *sos)
{
	follow_class(sos, SOS_NET, "/sys/class/net");
	follow_class(sos, SOS_INFINIBAND, "/sys/class/infiniband");
}

struct udev_entry {
	const char *path, *subsystem, *driver, *ids, *major, *minor;
};

#define FILE_CLASSES "infiniband_verbs", "infiniband_mad", "ptp", "fwctl"

static void put_device_file(struct sosreport *sos, const struct udev_entry *entry,
			    const char *folder)
{
	const char *name = last_component(folder),
		   *class = arena_strdup(&sos->arena, entry->subsystem);
	char *number;

	if (!entry->major || !entry->minor || !sos_is_name(name))
		return;
	number = arena_printf(&sos->arena, "%s:%s", entry->major, entry->minor);
	map_put(&sos->device_numbers, number, number);
	if (!starts_with(class, "infiniband")) {
		sos_put(sos, number, "%s/dev", folder);
		return;
	}
	sos_put(sos, number, "/sys/class/%s/%s/dev", class, name);
	*array_push(&sos->arena, &sos->device_files) =
		(struct sos_device_file){ class, name, folder };
}

static void put_udev_entry(struct sosreport *sos, const struct udev_entry *entry)
{
	const char *folder, *name;

	if (!entry->path || !starts_with(entry->path, "/devices/") ||
	    !streq_any(entry->subsystem, "pci", "auxiliary", "net", "infiniband", FILE_CLASSES))
		return;
	folder = folder_of(sos, entry->path);
	name = last_component(folder);
	if (streq_any(entry->subsystem, FILE_CLASSES)) {
		put_device_file(sos, entry, folder);
		return;
	}
	if (streq_any(entry->subsystem, "net", "infiniband")) {
		sos_place(sos, streq(entry->subsystem, "net") ? SOS_NET : SOS_INFINIBAND, name,
			  folder);
		return;
	}
	if (!sos_is_name(name))
		return;
	memory_add_folder(sos->store, folder);
	sos_put_driver(sos, folder, entry->subsystem, entry->driver);
	sos_put_ids(sos, folder, entry->ids);
	if (streq(entry->subsystem, "auxiliary"))
		sos_put_link(sos, folder, "/sys/bus/auxiliary/devices/%s", name);
}

void sos_parse_udev(struct sosreport *sos, const char *file, char *text)
{
	struct udev_entry entry = { 0 };

	for_each_line(line, text) {
		line = trim(line);
		if (after_text(line, "P: ")) {
			put_udev_entry(sos, &entry);
			entry = (struct udev_entry){ after_text(line, "P: ") };
		}
		entry.subsystem = entry.subsystem ?: after_text(line, "E: SUBSYSTEM=");
		entry.driver = after_text(line, "E: DRIVER=") ?: entry.driver;
		entry.ids = after_text(line, "E: PCI_ID=") ?: entry.ids;
		entry.major = after_text(line, "E: MAJOR=") ?: entry.major;
		entry.minor = after_text(line, "E: MINOR=") ?: entry.minor;
	}
	put_udev_entry(sos, &entry);
}
