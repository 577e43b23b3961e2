// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/locate.h"

#include <ctype.h>

#include "base/parse.h"
#include "base/text.h"

static char *last_pci_address(char *path)
{
	const char *last = NULL;

	for (const char *part; (part = strsep(&path, "/"));)
		if (is_pci_address(part))
			last = part;
	return last ? xstrdup(last) : NULL;
}

static char *locate_by_address(struct host *host, const char *name)
{
	AUTO_FREE char *address =
		xasprintf("%s%s", strlen(name) == strlen("00:00.0") ? "0000:" : "", name);
	AUTO_FREE char *vendor = NULL;

	for (char *at = address; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (!is_pci_address(address) ||
	    host_read(host, &vendor, "/sys/bus/pci/devices/%s/vendor", address))
		return NULL;
	return TAKE(address);
}

char *host_locate_pci(struct host *host, const char *name)
{
	static const char *const classes[] = { "infiniband", "net", "block", "nvme" };

	if (!*name || strchr(name, '/'))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		AUTO_FREE char *target = NULL;

		if (!host_link(host, &target, "/sys/class/%s/%s", classes[i], name))
			return last_pci_address(target);
	}
	return locate_by_address(host, name);
}
