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

#define SOS_PCI_DEVICES "/sys/bus/pci/devices"

/* Takes `tree`, the sosreport's own files. */
struct backend *sosreport_backend(struct backend *tree);

enum sos_class {
	SOS_NET,
	SOS_INFINIBAND,
	SOS_CLASSES,
};

struct sosreport {
	struct backend *tree;  /* what sos saved */
	struct backend *store; /* what is made from it */
	struct arena arena;
	struct map folders[SOS_CLASSES]; /* of each netdev and RDMA device, by name */

	ARRAY(struct sos_link *) links;
	struct map links_by_name, netdevs_by_guid;
	struct buffer addresses;
	struct tally routes;

	ARRAY(struct sos_device *) devices;
	struct map devices_by_name;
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
/* The word that follows `key` in `words`, which end in NULL. */
const char *sos_word_after(char *const *words, const char *key);

enum {
	SOS_MOST_WORDS = 64,
};

/* Splits a line in place. What `words` has no word for is NULL, and so is its last item. */
void sos_split(char *line, char *words[SOS_MOST_WORDS]);

/* Each consumes the text of the saved output called `file`. */
typedef void sos_parser(struct sosreport *sos, const char *file, char *text);

sos_parser sos_parse_lspci, sos_parse_udev, sos_parse_ethtool;
/* Places the netdevs by the links that sos copied from /sys/class/net. */
void sos_follow_netdevs(struct sosreport *sos);

sos_parser sos_parse_ip_links, sos_parse_ip_routes;
void sos_finish_net(struct sosreport *sos);
/* The netdev whose address that GUID was made from, or NULL. */
const char *sos_netdev_of_guid(const struct sosreport *sos, const char *guid);

sos_parser sos_parse_ibdev2netdev, sos_parse_device_blocks, sos_parse_rdma_devices,
	sos_parse_rdma_resources;
void sos_finish_rdma(struct sosreport *sos);
