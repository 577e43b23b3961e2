// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A paste is sorted into the files that sos would have saved, and then read as a sosreport. */
#include "host/capture/paste.h"

#include <fnmatch.h>
#include <net/if.h>

#include "base/text.h"
#include "base/words.h"
#include "host/capture/tree.h"
#include "host/sosreport/sosreport.h"

#define PCI_SLOT "[[:xdigit:]][[:xdigit:]]:[[:xdigit:]][[:xdigit:]].[0-7]"
#define NETDEV_SUFFIX "*([0-9])*(@([psfdv]|np|npf|pf|vf|sf)+([0-9]))?([._-]+([[:alnum:]]))"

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
	{ "link */[0-9]* subnet_prefix *", RDMA_LINK },
	{ "[0-9]*/[0-9]*: */[0-9]*: subnet_prefix *", RDMA_LINK },
	{ "[0-9]*: *: node_type *", RDMA_LINK },
	{ SOS_HEX4 "*:" PCI_SLOT " * port [0-9]* ==> * (*)", IBDEV2NETDEV },
	{ "hca_id:[[:blank:]]*", DEVICE_BLOCKS },
	{ "CA '*'", DEVICE_BLOCKS },
	{ "Infiniband device '*' port * status:", DEVICE_BLOCKS },
	{ PCI_SLOT " *: *", LSPCI },
	{ SOS_HEX4 "*:" PCI_SLOT " *: *", LSPCI },
};

static enum output output_started_by(const char *line)
{
	if (strlen(line) > LONGEST_LINE)
		return OUTPUTS;
	/* After one word only, or a sentence's or pdsh's first would be taken for the device. */
	if (!fnmatch(" port [0-9]* ==> * (*)", strchrnul(line, ' '), 0))
		return IBDEV2NETDEV;
	for (size_t i = 0; i < ARRAY_SIZE(first_lines); i++)
		if (!fnmatch(first_lines[i].pattern, line, 0))
			return first_lines[i].output;
	return OUTPUTS;
}

static bool is_link_label(const char *word, size_t length)
{
	AUTO_FREE char *copy = xmemdup(word, length);

	return streq_any(copy, "lid", "sm_lid", "lmc", "state", "physical_state", "netdev");
}

/* An InfiniBand port's line of rdma link is over 100 columns, so a mailer wraps it. */
static bool continues_link(const char *last_line, const char *line)
{
	const char *last_word = strrchr(last_line, ' ');

	return *line && (is_link_label(line, strcspn(line, " ")) ||
			 (last_word && is_link_label(last_word + 1, strlen(last_word + 1))));
}

/*
 * A terminal breaks a line anywhere. A netdev's name ends in a number, and so may a host's label on
 * the next line. So a name that looks whole goes on only as systemd, or a VLAN, would extend it.
 */
static bool continues_netdev(const char *last_line, const char *line)
{
	const char *start = after_text(strstr(last_line, " netdev "), " netdev ");

	return start && !strchr(start, ' ') && strlen(start) + strlen(line) < IF_NAMESIZE &&
	       !fnmatch("*([[:alnum:]._-])[0-9]", line, FNM_EXTMATCH) &&
	       (fnmatch("*[0-9]", start, 0) || !fnmatch(NETDEV_SUFFIX, line, FNM_EXTMATCH));
}

/* Returns whether it found any. Plain lspci names no driver, and so tells of no RDMA function. */
static bool sort_lines(const struct buffer *text, struct buffer outputs[OUTPUTS])
{
	AUTO_FREE char *copy = xmemdup(text->data ?: "", text->size);
	enum output current = OUTPUTS;
	const char *last_line = "";
	bool found = false;

	/* A NUL would hide the rest. */
	for (size_t i = 0; i < text->size; i++)
		copy[i] = copy[i] ?: ' ';
	for_each_line(line, copy) {
		const char *bare = trim(line);
		enum output started = output_started_by(bare);
		bool after_link = current == RDMA_LINK && started == OUTPUTS;
		const char *joint = "\n";

		if (after_link && continues_link(last_line, bare))
			joint = " ";
		else if (after_link && continues_netdev(last_line, bare))
			joint = "";
		else if (started != OUTPUTS || current < DEVICE_BLOCKS)
			current = started;
		last_line = bare;
		if (current == OUTPUTS)
			continue;
		found |= current != LSPCI || starts_with(bare, "Kernel driver in use:");
		if (outputs)
			buffer_printf(&outputs[current], "%s%s", joint, bare);
	}
	return found;
}

bool paste_starts_in(const struct buffer *text)
{
	return sort_lines(text, NULL);
}

int paste_backend(const struct buffer *text, struct backend **backend, struct error *error)
{
	struct buffer outputs[OUTPUTS] = { 0 };
	struct backend *store = memory_store();

	sort_lines(text, outputs);
	for (size_t i = 0; i < OUTPUTS; i++) {
		if (outputs[i].size)
			memory_add_file(store, files[i], outputs[i].data, outputs[i].size);
		buffer_release(&outputs[i]);
	}
	return sosreport_of_paste(tree_at(store, "."), backend, error);
}
