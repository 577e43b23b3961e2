// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* RDMA devices, ports and objects, from ibv_devinfo, ibstat, ibstatus, ibdev2netdev and rdma(8). */
#include <arpa/inet.h>
#include <ctype.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/sosreport/sosreport.h"

#define OBJECT_KINDS "pd", "cq", "qp", "cm_id", "mr", "ctx", "srq"
#define RXE_VENDOR "0xffffff"

enum {
	GUID_DIGITS = 16,
	MOST_PORTS = 1024,
};

struct sos_device {
	const char *name, *folder;
	const char *guid; /* its digits alone */
	const char *netdev, *firmware;
	const char *gid_netdev; /* the one that has the IPv4 address of a GID */
	unsigned int ports;
	bool is_rxe, is_iwarp;
};

/* Each program has its own spelling: PORT_ACTIVE (4), Active, 4: ACTIVE. These are the letters. */
static const struct {
	const char *file, *const *letters, *text;
} spellings[] = {
	{ "state", WORDS("down", "portdown"), "1: DOWN" },
	{ "state", WORDS("init", "portinit", "initializing"), "2: INIT" },
	{ "state", WORDS("armed", "portarmed"), "3: ARMED" },
	{ "state", WORDS("active", "portactive"), "4: ACTIVE" },
	{ "state", WORDS("activedefer", "portactivedefer"), "5: ACTIVE_DEFER" },
	{ "phys_state", WORDS("sleep"), "1: Sleep" },
	{ "phys_state", WORDS("polling"), "2: Polling" },
	{ "phys_state", WORDS("disabled"), "3: Disabled" },
	{ "phys_state", WORDS("armed", "portconfigurationtraining", "portconfigurationtrainning"),
	  "4: PortConfigurationTraining" },
	{ "phys_state", WORDS("linkup"), "5: LinkUp" },
	{ "phys_state", WORDS("linkerrorrecover", "linkerrorrecovery"), "6: LinkErrorRecovery" },
	{ "phys_state", WORDS("phytest"), "7: Phy Test" },
	{ "link_layer", WORDS("ethernet"), "Ethernet" },
	{ "link_layer", WORDS("infiniband", "ib"), "InfiniBand" },
	{ "link_layer", WORDS("unspecified", "unknown"), "Unknown" },
};

/* For the caller to free. */
static char *lower_case_letters(const char *text)
{
	char *letters = xstrdup(text), *out = letters;

	for (; *text; text++)
		if (isalpha((unsigned char)*text))
			*out++ = (char)tolower((unsigned char)*text);
	*out = '\0';
	return letters;
}

static struct sos_device *device_named(struct sosreport *sos, const char *name)
{
	struct sos_device *device = map_get(&sos->devices_by_name, name);

	if (device || !sos_is_name(name))
		return device;
	device = arena_new(&sos->arena, struct sos_device);
	device->name = arena_strdup(&sos->arena, name);
	device->folder = sos_folder(sos, SOS_INFINIBAND, name);
	map_put(&sos->devices_by_name, device->name, device);
	*array_push(&sos->arena, &sos->devices) = device;
	return device;
}

/* 0 if it is not a port's number. */
static unsigned int port_number(const char *text)
{
	uint64_t number;

	return parse_u64(text, &number) || number > MOST_PORTS ? 0 : (unsigned int)number;
}

/* Only for a paste: a port may well change its state while sos runs. */
static void check_state(struct sosreport *sos, const struct sos_device *device, unsigned int port,
			const char *state)
{
	AUTO_FREE char *key = xasprintf("%s/%u", device->name, port);
	const char *known = map_get(&sos->port_states, key);

	if (!known)
		map_put(&sos->port_states, arena_strdup(&sos->arena, key), (void *)state);
	else if (!streq(known, state) && !sos->contradiction)
		sos->contradiction =
			arena_printf(&sos->arena, "port %u of %s two states", port, device->name);
}

static void put_port(struct sosreport *sos, struct sos_device *device, unsigned int port,
		     const char *file, const char *value)
{
	AUTO_FREE char *letters = lower_case_letters(value ?: "");

	device->ports = port > device->ports ? port : device->ports;
	for (size_t i = 0; port && i < ARRAY_SIZE(spellings); i++) {
		if (!streq(spellings[i].file, file) || !words_have(spellings[i].letters, letters))
			continue;
		sos_put(sos, spellings[i].text, "%s/ports/%u/%s", device->folder, port, file);
		if (sos->is_paste && streq(file, "state"))
			check_state(sos, device, port, spellings[i].text);
	}
}

static void put_netdev(struct sosreport *sos, struct sos_device *device, unsigned int port,
		       const char *netdev)
{
	if (!port || !sos_is_name(netdev))
		return;
	device->netdev = device->netdev ?: arena_strdup(&sos->arena, netdev);
	sos_put(sos, netdev, "%s/ports/%u/gid_attrs/ndevs/0", device->folder, port);
}

/* 0x0c42a10300abcdef, or 0c42:a103:00ab:cdef as in sysfs. */
static void put_guid(struct sosreport *sos, struct sos_device *device, const char *text)
{
	AUTO_BUFFER struct buffer digits = { 0 };
	AUTO_FREE char *spelled = NULL;
	uint64_t guid;

	if (starts_with(text, SOS_MASKED_GUID)) {
		sos->is_cleaned = true;
		return;
	}
	for (const char *at = starts_with(text, "0x") ? text + 2 : text; at && *at; at++)
		if (*at != ':')
			buffer_append(&digits, at, 1);
	if (digits.size != GUID_DIGITS || parse_hex(digits.data, &guid))
		return;
	if (device->guid && strcasecmp(device->guid, digits.data) != 0 && !sos->contradiction)
		sos->contradiction = arena_printf(&sos->arena, "%s two GUIDs", device->name);
	device->guid = arena_printf(&sos->arena, "%016" PRIx64, guid);
	spelled = xasprintf("%.4s:%.4s:%.4s:%.4s", device->guid, device->guid + 4, device->guid + 8,
			    device->guid + 12);
	sos_put(sos, spelled, "%s/node_guid", device->folder);
}

struct block {
	struct sos_device *device;
	unsigned int port;
	bool has_state; /* of this port */
};

/* "hca_id: mlx5_0", "CA 'mlx5_0'" or "Infiniband device 'mlx5_0' port 1 status:". */
static bool start_block(struct sosreport *sos, struct block *block, const char *line)
{
	AUTO_FREE char *copy = xstrdup(line);
	char *words[SOS_MOST_WORDS], *name;

	sos_split(copy, words);
	name = streq(words[0], "Infiniband") && streq(words[1], "device") ? words[2] : words[1];
	if (starts_with(name, "'") && streq_any(words[0], "CA", "Infiniband")) {
		block->port = port_number(sos_word_after(words, "port"));
		name++;
		name[strcspn(name, "'")] = '\0';
	} else if (streq(words[0], "hca_id:")) {
		block->port = 0;
	} else {
		return false;
	}
	block->device = device_named(sos, name);
	block->has_state = false;
	return true;
}

static void read_device_field(struct sosreport *sos, struct sos_device *device, const char *key,
			      const char *value)
{
	if (streq_any(key, "fwver", "firmwareversion") && *value)
		device->firmware = arena_strdup(&sos->arena, value);
	else if (streq(key, "nodeguid"))
		put_guid(sos, device, value);
	else if (streq(key, "transport"))
		device->is_iwarp = starts_with(value, "iWARP");
	else if (streq(key, "vendorid"))
		device->is_rxe = streq(value, RXE_VENDOR);
}

/* "::ffff:192.0.2.1, RoCE v2". sos clean masks it as it does the netdev's address. */
static void read_gid(struct sosreport *sos, const struct block *block, const char *value)
{
	const char *address = after_text(value, "::ffff:");
	AUTO_FREE char *bare = address ? xmemdup(address, strcspn(address, ",")) : NULL;

	if (block->port == 1 && !block->device->gid_netdev)
		block->device->gid_netdev = sos_netdev_of_guid(sos, bare);
}

/* In a paste, the output of ethtool or mlxlink may follow, which has these labels too. */
static void start_port(struct block *block, const char *number)
{
	block->port = port_number(number);
	block->has_state = false;
	if (!block->port && !streq(number, "0"))
		block->device = NULL;
}

static void read_state(struct sosreport *sos, struct block *block, const char *value)
{
	if (block->has_state)
		block->device = NULL;
	else
		put_port(sos, block->device, block->port, "state", value);
	block->has_state = true;
}

static void read_field(struct sosreport *sos, struct block *block, char *label, const char *value)
{
	AUTO_FREE char *key = lower_case_letters(label);

	if (streq(key, "port"))
		start_port(block, *value ? value : trim(label + strcspn(label, " ")));
	else if (streq(key, "state"))
		read_state(sos, block, value);
	else if (streq_any(key, "physstate", "physicalstate"))
		put_port(sos, block->device, block->port, "phys_state", value);
	else if (streq(key, "linklayer"))
		put_port(sos, block->device, block->port, "link_layer", value);
	else if (streq(key, "gid"))
		read_gid(sos, block, value);
	else if (!block->port)
		read_device_field(sos, block->device, key, value);
	/* After a port, this is the next device's, whose first line is lost. */
	else if (streq(key, "nodeguid"))
		block->device = NULL;
}

void sos_parse_device_blocks(struct sosreport *sos, const char *file, char *text)
{
	struct block block = { 0 };

	for_each_line(line, text) {
		char *label;

		if (start_block(sos, &block, line) || !block.device)
			continue;
		label = strsep(&line, ":");
		if (line)
			read_field(sos, &block, trim(label), trim(line));
	}
}

/* "mlx5_0 port 1 ==> ib0 (Up)". With -v, the PCI address comes first and much lies between. */
void sos_parse_ibdev2netdev(struct sosreport *sos, const char *file, char *text)
{
	for_each_line(line, text) {
		char *words[SOS_MOST_WORDS];
		struct sos_device *device;
		unsigned int port = 0;
		bool placed;

		sos_split(line, words);
		if (!sos_word_after(words, "==>"))
			continue;
		placed = is_pci_address(words[0]);
		if (placed)
			sos_place(sos, SOS_INFINIBAND, words[1],
				  arena_printf(&sos->arena, SOS_PCI_DEVICES "/%s/infiniband/%s",
					       words[0], words[1]));
		for (char **word = words; *word; word++)
			if (streq(*word, "port"))
				port = port_number(word[1]);
		device = device_named(sos, words[placed]);
		if (device)
			put_netdev(sos, device, port, sos_word_after(words, "==>"));
	}
}

/* A line of rdma(8) starts with "link mlx5_0/1", "dev mlx5_0", "0: mlx5_0:" or "0/1: mlx5_0/1:". */
static struct block split_rdma_line(struct sosreport *sos, char *line, char **words)
{
	char *port;
	const char *name;

	sos_split(line, words);
	if (!words[2] || !(streq_any(words[0], "link", "dev") ||
			   (isdigit((unsigned char)*words[0]) && ends_with(words[0], ":"))))
		return (struct block){ 0 };
	port = words[1];
	if (ends_with(port, ":"))
		port[strlen(port) - 1] = '\0';
	name = strsep(&port, "/");
	return (struct block){ device_named(sos, name), port_number(port) };
}

void sos_parse_rdma_devices(struct sosreport *sos, const char *file, char *text)
{
	for_each_line(line, text) {
		char *words[SOS_MOST_WORDS];
		struct block at = split_rdma_line(sos, line, words);

		if (!at.device)
			continue;
		put_port(sos, at.device, at.port, "state", sos_word_after(words, "state"));
		put_port(sos, at.device, at.port, "phys_state",
			 sos_word_after(words, "physical_state"));
		if (sos_word_after(words, "subnet_prefix"))
			put_port(sos, at.device, at.port, "link_layer", "InfiniBand");
		put_netdev(sos, at.device, at.port, sos_word_after(words, "netdev"));
		put_guid(sos, at.device, sos_word_after(words, "node_guid"));
		at.device->firmware = arena_strdup(&sos->arena, sos_word_after(words, "fw")) ?:
					      at.device->firmware;
		at.device->is_iwarp |= streq(sos_word_after(words, "protocol"), "iw");
	}
}

static void add_summary(struct sosreport *sos, const struct sos_device *device, char *const *words)
{
	record_begin(&sos->summaries, "summary");
	record_text(&sos->summaries, "device", device->name);
	for (; *words; words++)
		if (streq_any(*words, OBJECT_KINDS))
			record_text(&sos->summaries, *words, words[1]);
	record_end(&sos->summaries);
}

/* A kernel owner has no pid. Most versions also put its name in brackets. */
static void put_owner(struct sosreport *sos, char *const *words, struct buffer *record)
{
	const char *pid = sos_word_after(words, "pid"), *name = sos_word_after(words, "comm");
	AUTO_FREE char *module = NULL;
	uint64_t number;

	if (!parse_u64(pid, &number)) {
		record_number(record, "pid", number);
		sos_put(sos, name, "/proc/%" PRIu64 "/comm", number);
	} else if (name && !pid) {
		name += *name == '[';
		module = xmemdup(name, strcspn(name, "]"));
		record_text(record, "module", module);
	}
}

static void add_object(struct sosreport *sos, const struct sos_device *device, const char *kind,
		       char *const *words)
{
	const char *type = sos_word_after(words, "type"),
		   *source = sos_word_after(words, "src-addr");
	AUTO_BUFFER struct buffer record = { 0 };

	record_begin(&record, "object");
	record_text(&record, "device", device->name);
	record_text(&record, "kind", kind);
	put_owner(sos, words, &record);
	/* Older versions have no name for a driver's own type of QP. */
	if (streq(kind, "qp"))
		record_text(&record, "type", streq(type, "UNKNOWN") ? "DRIVER" : type);
	if (streq(sos_word_after(words, "state"), "LISTEN"))
		record_text(&record, "listen",
			    starts_with(source, "0.0.0.0:") || starts_with(source, ":::") ||
					    starts_with(source, "[::]:") ?
				    "any" :
				    "address");
	record_text(&record, "length", sos_word_after(words, "mrlen"));
	record_text(&record, "odp", sos_word_after(words, "drv_odp"));
	tally_add(&sos->objects, record.data, NULL);
}

/* rdma_resource_show_qp_-d lists QPs. A file that names no kind holds the counts. */
static const char *kind_listed(const char *file)
{
	static const char *const marks[] = { "_pd", "_cq", "_qp", "_cm_id", "_mr", "_ctx", "_srq" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(file, marks[i]))
			return marks[i] + 1;
	return NULL;
}

void sos_parse_rdma_resources(struct sosreport *sos, const char *file, char *text)
{
	const char *kind = kind_listed(file);

	for_each_line(line, text) {
		char *words[SOS_MOST_WORDS];
		const struct sos_device *device = split_rdma_line(sos, line, words).device;

		if (device && kind)
			add_object(sos, device, kind, words + 2);
		else if (device)
			add_summary(sos, device, words + 2);
	}
}

/* For port 1. sos clean gives a GUID and its MAC address unrelated masks. */
static const char *find_netdev(struct sosreport *sos, const struct sos_device *device)
{
	const struct sos_siblings *netdevs = sos_siblings(sos, SOS_NET, device->folder);
	bool is_placed = starts_with(device->folder, SOS_PCI_DEVICES);

	/* In switchdev mode the function's own netdev is that of the last port. */
	if (is_placed && device->ports > 1)
		return device->gid_netdev;
	if (is_placed && device->ports && netdevs && netdevs->count == 1)
		return netdevs->first;
	return sos_netdev_of_guid(sos, device->guid) ?: device->gid_netdev;
}

static void put_firmware(struct sosreport *sos, const struct sos_device *device)
{
	const char *version =
		device->firmware ?: map_get(&sos->firmware, sos_parent(sos, device->folder));
	struct in_addr address;

	/* sos clean takes a version of four parts for an address. */
	if (version && !(sos->is_cleaned && inet_pton(AF_INET, version, &address) == 1))
		sos_put(sos, version, "%s/fw_ver", device->folder);
}

/* The collector knows rxe by its `parent` file, and siw by its protocol and its virtual folder. */
static void finish_device(struct sosreport *sos, struct sos_device *device, struct buffer *records)
{
	bool is_virtual = starts_with(device->folder, "/sys/devices/virtual/");

	if (!device->netdev)
		put_netdev(sos, device, 1, find_netdev(sos, device));
	put_firmware(sos, device);
	if (device->is_rxe || (is_virtual && !device->is_iwarp))
		sos_put(sos, device->netdev, "%s/parent", device->folder);
	if (is_virtual && device->is_iwarp) {
		record_begin(records, "device");
		record_text(records, "name", device->name);
		record_text(records, "protocol", "iw");
		record_end(records);
	}
}

/* No `listed` record is made: a saved list may have been cut short. */
void sos_finish_rdma(struct sosreport *sos)
{
	AUTO_BUFFER struct buffer records = { 0 };

	array_for_each_pointer(name, &sos->placed_devices)
		device_named(sos, name);
	array_for_each_pointer(device, &sos->devices)
		finish_device(sos, device, &records);
	array_for_each_pointer(objects, &sos->objects.items) {
		buffer_puts(&records, objects->key);
		record_number(&records, "count", objects->count);
		record_end(&records);
	}
	buffer_puts(&records, buffer_text(&sos->summaries));
	if (records.size)
		sos_put(sos, records.data, "/queries/rdma");
}
