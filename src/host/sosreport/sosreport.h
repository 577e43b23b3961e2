/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A sosreport copies little of sysfs, but saves the output of commands that read it. The parsers
 * here turn that back into sysfs nodes and queries/ files, in a tree that lies under the real one.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "host/backend.h"
#include "host/query/tally.h"

#define SOS_HEX4 "[[:xdigit:]][[:xdigit:]][[:xdigit:]][[:xdigit:]]"
/* sos clean starts its masks with "SOS". */
#define SOS_MASKED_MAC "53:4f:53"
#define SOS_MASKED_GUID "534f:53"
#define SOS_PCI_DEVICES "/sys/bus/pci/devices"
/* Has a link for each function, to where it was below /sys/devices. */
#define SOS_PLACES "/places"

/* Takes `tree`, the sosreport's own files. */
struct backend *sosreport_backend(struct backend *tree);
/* The same for files that were cut from a paste, which may be of several hosts. */
int sosreport_of_paste(struct backend *tree, struct backend **backend, struct error *error);

enum sos_class {
	SOS_NET,
	SOS_INFINIBAND,
	SOS_CLASSES,
};

struct sos_siblings {
	const char *first;
	size_t count;
};

/* A verbs or MAD file, which udev does not tie to its RDMA device. */
struct sos_device_file {
	const char *class, *name, *folder;
};

struct sosreport {
	struct backend *tree;  /* what sos saved */
	struct backend *store; /* what is made from it */
	struct arena arena;
	struct map folders[SOS_CLASSES];  /* of each netdev and RDMA device, by name */
	struct map siblings[SOS_CLASSES]; /* the same, by the folder of their parent device */
	struct buffer notes;		  /* the records of the "capture" query */
	size_t parsed;			  /* bytes */
	bool is_paste, is_cleaned;
	const char *contradiction; /* the first, as in "mlx5_0 two GUIDs" */
	bool is_part; /* the output being parsed may not be all that its command prints */

	const char *hostname, *kernel, *arch;

	struct map firmware; /* by a function's folder */
	ARRAY(struct sos_device_file) device_files;
	struct map device_numbers;
	struct tally holders;

	ARRAY(struct sos_link *) links;
	struct map links_by_name, netdevs_by_guid;
	struct buffer addresses, foreign_links;
	struct tally routes;
	bool routes_cut;

	ARRAY(struct sos_device *) devices;
	struct map devices_by_name, port_states;
	struct strings placed_devices;
	struct buffer summaries;
	struct tally objects;
};

/* Writes `text` and a newline. NULL writes nothing. */
PRINTF_LIKE(3) void sos_put(struct sosreport *sos, const char *text, const char *format, ...);
PRINTF_LIKE(3)
void sos_put_link(struct sosreport *sos, const char *target, const char *format, ...);
/* Whether it can be one component of a path. */
bool sos_is_name(const char *name);
/* Gives a netdev or an RDMA device its folder, unless it has one. */
void sos_place(struct sosreport *sos, enum sos_class class, const char *name, const char *folder);
/* Its folder, which is one in its class if nothing has told a better. */
const char *sos_folder(struct sosreport *sos, enum sos_class class, const char *name);
/* The devices of that class on the same parent as the one at `folder`, or NULL. */
const struct sos_siblings *sos_siblings(struct sosreport *sos, enum sos_class class,
					const char *folder);
/* The folder of the device that the one at `folder`, in some class, hangs on. */
const char *sos_parent(struct sosreport *sos, const char *folder);
/* The word that follows `key` in `words`, which end in NULL. */
const char *sos_word_after(char *const *words, const char *key);

enum {
	SOS_MOST_WORDS = 64,
};

/* Splits a line in place. What `words` has no word for is NULL, and so is its last item. */
void sos_split(char *line, char *words[SOS_MOST_WORDS]);

/* Each consumes the text of the saved output called `file`. */
typedef void sos_parser(struct sosreport *sos, const char *file, char *text);

sos_parser sos_parse_uname, sos_parse_dmesg;
void sos_finish_system(struct sosreport *sos);

sos_parser sos_parse_udev, sos_parse_lspci;
/* Places netdevs and RDMA devices by the links that sos copied from /sys/class. */
void sos_follow_classes(struct sosreport *sos);
void sos_put_driver(struct sosreport *sos, const char *folder, const char *bus, const char *driver);
/* Takes VVVV:DDDD. */
void sos_put_ids(struct sosreport *sos, const char *folder, const char *ids);

sos_parser sos_parse_ethtool_driver, sos_parse_ethtool_link, sos_parse_ethtool_statistics,
	sos_parse_devlink_info, sos_parse_eswitch;

sos_parser sos_parse_lsof;
void sos_finish_holders(struct sosreport *sos);

sos_parser sos_parse_ip_links, sos_parse_ip_routes, sos_parse_namespace;
void sos_finish_net(struct sosreport *sos);
/* The netdev whose address that GUID, or that GID of IPv4, was made from, or NULL. */
const char *sos_netdev_of_guid(const struct sosreport *sos, const char *guid);

sos_parser sos_parse_ibdev2netdev, sos_parse_device_blocks, sos_parse_rdma_devices,
	sos_parse_rdma_resources;
void sos_finish_rdma(struct sosreport *sos);
