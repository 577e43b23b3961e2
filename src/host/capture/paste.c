// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A paste is sorted into the files that sos would have saved, and then read as a sosreport. */
#include "host/capture/paste.h"

#include <fnmatch.h>

#include "base/text.h"
#include "host/capture/tree.h"
#include "host/sosreport/sosreport.h"

#define PCI_SLOT "[[:xdigit:]][[:xdigit:]]:[[:xdigit:]][[:xdigit:]].[0-7]"

enum {
	LONGEST_LINE = 1024,
};

enum output {
	RDMA_LINK,
	IBDEV2NETDEV,
	/* From here on, the lines that follow a first one belong to it. */
	DEVICE_BLOCKS,
	LSPCI,
	OUTPUTS,
};

static const char *const files[OUTPUTS] = {
	[RDMA_LINK] = "sos_commands/rdma/rdma_link",
	[IBDEV2NETDEV] = "sos_commands/rdma/ibdev2netdev",
	[DEVICE_BLOCKS] = "sos_commands/infiniband/ibv_devinfo",
	[LSPCI] = "sos_commands/pci/lspci_-vv",
};

/* Strict, as prose and other commands' output stand between them. */
static const struct {
	const char *pattern;
	enum output output;
} first_lines[] = {
	{ "link */[0-9]* physical_state *", RDMA_LINK },
	{ "[0-9]*/[0-9]*: */[0-9]*: * physical_state *", RDMA_LINK },
	{ "[0-9]*: *: node_type *", RDMA_LINK },
	{ "* port [0-9]* ==> * (*)", IBDEV2NETDEV },
	{ "hca_id:[[:blank:]]*", DEVICE_BLOCKS },
	{ "CA '*'", DEVICE_BLOCKS },
	{ "Infiniband device '*' port * status:", DEVICE_BLOCKS },
	{ PCI_SLOT " *: *", LSPCI },
	{ SOS_HEX4 "*:" PCI_SLOT " *: *", LSPCI },
};

static enum output output_started_by(const char *line)
{
	for (size_t i = 0; strlen(line) <= LONGEST_LINE && i < ARRAY_SIZE(first_lines); i++)
		if (!fnmatch(first_lines[i].pattern, line, 0))
			return first_lines[i].output;
	return OUTPUTS;
}

/* Returns whether it found any. Plain lspci names no driver, and so tells of no RDMA function. */
static bool sort_lines(const struct buffer *text, struct buffer outputs[OUTPUTS])
{
	AUTO_FREE char *copy = xmemdup(text->data ?: "", text->size);
	enum output current = OUTPUTS;
	bool found = false;

	for_each_line(line, copy) {
		const char *bare = trim(line);
		enum output started = output_started_by(bare);

		if (started != OUTPUTS || current < DEVICE_BLOCKS)
			current = started;
		if (current == OUTPUTS)
			continue;
		found |= current != LSPCI || starts_with(bare, "Kernel driver in use:");
		if (outputs)
			buffer_printf(&outputs[current], "%s\n", bare);
	}
	return found;
}

bool paste_starts_in(const struct buffer *text)
{
	return sort_lines(text, NULL);
}

struct backend *paste_backend(struct buffer *text)
{
	struct buffer outputs[OUTPUTS] = { 0 };
	struct backend *store = memory_store();

	/* A NUL would hide the rest. */
	for (size_t i = 0; i < text->size; i++)
		text->data[i] = text->data[i] ?: ' ';
	sort_lines(text, outputs);
	memory_add_folder(store, SOS_PASTE_MARK);
	for (size_t i = 0; i < OUTPUTS; i++) {
		if (outputs[i].size)
			memory_add_file(store, files[i], outputs[i].data, outputs[i].size);
		buffer_release(&outputs[i]);
	}
	return sosreport_backend(tree_at(store, "."));
}
