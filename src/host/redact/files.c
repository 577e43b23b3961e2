// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The files that a redacted snapshot may hold, and how much of each. */
#include <endian.h>
#include <fnmatch.h>
#include <linux/pci_regs.h>

#include "base/input.h"
#include "base/text.h"
#include "base/words.h"
#include "host/mounts.h"
#include "host/redact/redact.h"

typedef void line_filter(struct masks *masks, char *line, struct buffer *out);

static void mask_name_line(struct masks *masks, char *line, struct buffer *out)
{
	mask_name(masks, line, out);
}

static void mask_address_line(struct masks *masks, char *line, struct buffer *out)
{
	mask_hardware_address(masks, line, out);
}

static void mask_host_line(struct masks *masks, char *line, struct buffer *out)
{
	mask_word(masks, MASK_HOST, line, out);
}

static void mask_process_line(struct masks *masks, char *line, struct buffer *out)
{
	mask_word(masks, MASK_PROCESS, line, out);
}

/* A unit's name may hold that of a user or a project. */
static void mask_cgroup_line(struct masks *masks, char *line, struct buffer *out)
{
	const char *path = strchr(line, '/');

	if (!path)
		return;
	buffer_append(out, line, (size_t)(path - line));
	mask_cgroup(masks, path, out);
}

static void keep_memlock(struct masks *masks, char *line, struct buffer *out)
{
	if (starts_with(line, "VmPin:") || starts_with(line, "CapEff:") ||
	    starts_with(line, "Tgid:") || starts_with(line, "Uid:") ||
	    starts_with(line, "State:") || starts_with(line, "Threads:") ||
	    starts_with(line, "Max locked memory"))
		buffer_puts(out, line);
}

static void keep_mapping_mark(struct masks *masks, char *line, struct buffer *out)
{
	if (*line && !ends_with(line, "[vsyscall]"))
		buffer_puts(out, "-");
}

static void keep_page_cache(struct masks *masks, char *line, struct buffer *out)
{
	if (strstr(line, "active_file "))
		buffer_puts(out, line);
}

static void keep_driver(struct masks *masks, char *line, struct buffer *out)
{
	if (starts_with(line, "DRIVER="))
		buffer_puts(out, line);
}

static void keep_first_word(struct masks *masks, char *line, struct buffer *out)
{
	buffer_puts(out, next_word(&line) ?: "");
}

/* Only that a mount runs over RDMA matters. Its options hold addresses and user names. */
static void keep_rdma_mount(struct masks *masks, char *line, struct buffer *out)
{
	struct rdma_mount mount;

	if (!rdma_mount_parse(line, &mount))
		return;
	mask_word(masks, MASK_SERVER, mount.source, out);
	buffer_puts(out, mount.is_o2ib ? "@o2ib " : " ");
	mask_word(masks, MASK_MOUNT, mount.point, out);
	buffer_printf(out, " %s %s 0 0", mount.type, mount.option ?: "-");
}

/* Each line keeps its number, and a bad one stays bad. Comments are the site's own. */
static void keep_policy(struct masks *masks, char *line, struct buffer *out)
{
	const char *verb;

	*strchrnul(line, '#') = '\0';
	verb = next_word(&line);
	if (!streq_any(verb, "version", "keep", "ignore")) {
		buffer_puts(out, verb ? "redacted" : "#");
		return;
	}
	buffer_puts(out, verb);
	for (char *comma = line; (comma = strchr(comma, ','));)
		*comma = ' ';
	for (const char *word; (word = next_word(&line));) {
		buffer_puts(out, " ");
		if (!masks->kept->is_policy_word(masks->kept->context, word))
			buffer_puts(out, strpbrk(word, "=*?[\"'") && !starts_with(word, "driver=") ?
						 "redacted?" :
						 "redacted");
		else if (fnmatch("*:*:*:*", word, 0))
			mask_name(masks, word, out);
		else
			mask_hardware_address(masks, word, out);
	}
}

/* Only whether it is an IPv4 address matters. */
static void keep_gid_kind(struct masks *masks, char *line, struct buffer *out)
{
	buffer_printf(out, "0000:0000:0000:0000:0000:%s:0000:0000",
		      starts_with(line, "0000:0000:0000:0000:0000:ffff:") ? "ffff" : "0000");
}

static const struct rule {
	const char *folder; /* a pattern, whose stars match slashes too */
	const char *const *names;
	line_filter *filter; /* NULL keeps the file whole */
} rules[] = {
	{ "/etc/rdmacost/", WORDS("policy"), keep_policy },
	{ "/proc/", WORDS("meminfo", "zoneinfo") },
	{ "/proc/", WORDS("mounts"), keep_rdma_mount },
	{ "/proc/[0-9]*/", WORDS("comm"), mask_process_line },
	{ "/proc/[0-9]*/", WORDS("status", "limits"), keep_memlock },
	{ "/proc/[0-9]*/", WORDS("uid_map") },
	{ "/proc/[0-9]*/", WORDS("cgroup"), mask_cgroup_line },
	{ "/proc/[0-9]*/", WORDS("maps"), keep_mapping_mark },
	{ "/proc/sys/vm/", WORDS("max_map_count") },
	{ "/sys/fs/cgroup*/",
	  WORDS("cgroup.controllers", "notify_on_release", "memory.max", "memory.current",
		"memory.limit_in_bytes", "memory.usage_in_bytes") },
	{ "/sys/fs/cgroup*/", WORDS("memory.stat"), keep_page_cache },
	{ "/sys/fs/cgroup*/", WORDS("rdma.max", "rdma.current", "rdma.events.local"),
	  mask_name_line },
	{ "/proc/sys/kernel/", WORDS("hostname"), mask_host_line },
	{ "/proc/sys/kernel/", WORDS("osrelease") },
	{ "/sys/kernel/security/", WORDS("lockdown") },
	{ "/sys/module/*/", WORDS("version", "taint", "initstate", "refcnt") },
	{ "/sys/bus/pci/devices/*/",
	  WORDS("vendor", "device", "class", "numa_node", "sriov_numvfs", "dev") },
	{ "/sys/bus/pci/devices/*/msi_irqs/", NULL },
	{ "/sys/bus/pci/devices/*/", WORDS("mode", "msix_entries", "msix_enabled") },
	{ "/sys/*/net/*/", WORDS("flags", "carrier", "operstate", "ifindex", "mtu",
				 "carrier_up_count", "carrier_changes", "addr_assign_type") },
	{ "/sys/*/net/*/", WORDS("address"), mask_address_line },
	{ "/sys/*/infiniband/*/", WORDS("fw_ver", "link_layer", "state", "phys_state") },
	{ "/sys/*/infiniband/*/", WORDS("node_guid"), mask_address_line },
	{ "/sys/*/infiniband/*/", WORDS("parent"), mask_name_line },
	{ "/sys/*/infiniband/*/gid_attrs/types/", NULL },
	{ "/sys/*/infiniband/*/gids/", NULL, keep_gid_kind },
	{ "/sys/*/infiniband/*/ndevs/", NULL, mask_name_line },
	{ "/sys/bus/pci/devices/*/", WORDS("uevent"), keep_driver },
	{ "/sys/class/*/", WORDS("dev") },
	{ "/sys/class/*/", WORDS("ibdev"), mask_name_line },
	{ "/sys/class/nvme/*/", WORDS("transport", "state") },
	{ "/sys/*/iommu_group/", WORDS("type") },
	{ "/sys/*/intel-iommu/",
	  WORDS("address", "version", "cap", "ecap", "domains_supported", "domains_used") },
	{ "/sys/*/amd-iommu/", WORDS("cap", "features") },
};

static const struct rule *rule_for(const char *path)
{
	const char *name = last_component(path);
	AUTO_FREE char *folder = xmemdup(path, (size_t)(name - path));

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if ((!rules[i].names || words_have(rules[i].names, name)) &&
		    !fnmatch(rules[i].folder, folder, 0))
			return &rules[i];
	return NULL;
}

static void filter_lines(struct masks *masks, line_filter *filter, const struct answer *file,
			 struct buffer *out)
{
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_append(&text, file->data, file->size);
	/* A mount point may hold any byte, and its fields must not shift. */
	if (filter != keep_rdma_mount && input_decode(&text))
		return;
	for_each_line(line, buffer_text(&text)) {
		size_t before = out->size;

		filter(masks, trim(line), out);
		if (out->size > before)
			buffer_puts(out, "\n");
	}
}

/* One extended capability is the device's serial number. Only their chain and ACS are needed. */
static void keep_acs(const struct answer *config, struct buffer *out)
{
	enum {
		HEADER_SIZE = 4,
		ACS_SIZE = 8
	};
	AUTO_FREE char *kept = xcalloc(config->size, 1);
	size_t at = PCI_CFG_SPACE_SIZE;

	for (int steps = PCI_CFG_SPACE_EXP_SIZE / HEADER_SIZE;
	     steps && at >= PCI_CFG_SPACE_SIZE && at + ACS_SIZE <= config->size; steps--) {
		uint32_t header;

		memcpy(&header, config->data + at, sizeof(header));
		header = le32toh(header);
		memcpy(kept + at, config->data + at,
		       PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS ? ACS_SIZE : HEADER_SIZE);
		at = PCI_EXT_CAP_NEXT(header);
	}
	buffer_append(out, kept, config->size);
}

static bool keep_as_asked(struct masks *masks, const struct kept_path *rule,
			  const struct answer *file, struct buffer *out)
{
	if (rule->keep == KEEP_NAMES || fnmatch(rule->pattern, file->key, 0))
		return false;
	if (rule->keep == KEEP_FILE)
		buffer_append(out, file->data, file->size);
	else if (rule->keep == KEEP_FIRST_WORDS)
		filter_lines(masks, keep_first_word, file, out);
	else if (memmem(file->data, file->size, rule->mark, strlen(rule->mark)))
		buffer_printf(out, "%s\n", rule->mark);
	return true;
}

bool redact_file(struct masks *masks, const struct kept_paths *kept, const struct answer *file,
		 struct buffer *out)
{
	const struct rule *rule = rule_for(file->key);

	array_for_each(asked, kept)
		if (keep_as_asked(masks, asked, file, out))
			return true;
	if (rule && rule->filter)
		filter_lines(masks, rule->filter, file, out);
	else if (rule)
		buffer_append(out, file->data, file->size);
	else if (!fnmatch("/sys/bus/pci/devices/*/config", file->key, FNM_PATHNAME))
		keep_acs(file, out);
	else
		return false;
	return true;
}
