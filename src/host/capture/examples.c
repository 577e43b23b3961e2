// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "base/text.h"
#include "host/examples.h"
#include "host/host.h"

int host_open_example(const char *name, struct host **host, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (streq(name, "spark"))
		buffer_puts(&text, SPARK_SNAPSHOT);
	else if (streq(name, "edge-box"))
		buffer_puts(&text, EDGE_BOX_SNAPSHOT);
	else
		return error_set(error, -ENOENT, "no example '%s': there are spark and edge-box",
				 name);
	return host_open_snapshot(name, &text, host, error);
}
