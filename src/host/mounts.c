// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/mounts.h"

#include "base/text.h"
#include "base/words.h"

bool rdma_mount_parse(char *line, struct rdma_mount *mount)
{
	char *options;

	mount->source = next_word(&line);
	mount->point = next_word(&line);
	mount->type = next_word(&line);
	options = next_word(&line);
	if (!options)
		return false;
	do
		mount->option = strsep(&options, ",");
	while (mount->option &&
	       !streq_any(mount->option, "rdma", "proto=rdma", "proto=rdma6", "trans=rdma"));
	mount->is_o2ib = strstr(mount->source, "@o2ib");
	return mount->option || mount->is_o2ib || streq_any(mount->type, "lustre", "beegfs");
}
