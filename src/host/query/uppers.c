// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A namespace that only a socket or a descriptor in flight keeps alive shows nowhere in /proc. The
 * kernel's own list of a netdev's upper devices has its links all the same.
 */
#include <errno.h>
#include <fcntl.h>

#include "base/record.h"
#include "bpf/walk/kernel.h"
#include "config.h"
#include "host/query/queries.h"

#if HAVE_BPF
enum {
	KOBJECT,
	UPPERS,
	NAMESPACE,
	ADJACENT_LINK,
	ADJACENT_DEVICE,
	NEXT,
	PREV,
};

static const struct path paths[] = {
	[KOBJECT] = { "net_device", "dev.kobj", FIELD_STRUCT },
	[UPPERS] = { "net_device", "adj_list.upper", FIELD_STRUCT },
	[NAMESPACE] = { "net_device", "nd_net.net", FIELD_POINTER },
	[ADJACENT_LINK] = { "netdev_adjacent", "list", FIELD_STRUCT },
	[ADJACENT_DEVICE] = { "netdev_adjacent", "dev", FIELD_POINTER },
	[NEXT] = { "list_head", "next", FIELD_POINTER },
	[PREV] = { "list_head", "prev", FIELD_POINTER },
};

static uint64_t count_foreign_uppers(struct walk *walk, uint64_t netdev)
{
	uint64_t head = walk_member(walk, netdev, UPPERS), node = head, count = 0;
	uint64_t home = walk_follow(walk, netdev, NAMESPACE);

	while ((node = walk_list_next(walk, head, node, NEXT, PREV))) {
		uint64_t upper = walk_follow(walk, walk_container(walk, node, ADJACENT_LINK),
					     ADJACENT_DEVICE);

		count += walk_follow(walk, upper, NAMESPACE) != home;
	}
	return count;
}

int query_uppers(const char *argument, struct buffer *out)
{
	AUTO_FREE char *path = xasprintf("/sys/class/net/%s", argument);
	AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_KERNEL struct kernel *kernel = NULL;
	struct field fields[ARRAY_SIZE(paths)];
	struct walk walk = { .fields = fields };
	uint64_t kobject, count;
	int err;

	if (folder < 0)
		return -errno;
	err = kernel_open(&kernel, NULL) ?:
		      kernel_resolve(kernel, NULL, paths, ARRAY_SIZE(paths), fields, NULL);
	/* A shortage passes. Any other failure says that this kernel will not be read. */
	if (err)
		return err == -ENOMEM || err == -EMFILE || err == -ENFILE || err == -EIO ||
				       err == -EAGAIN ?
			       err :
			       0;
	err = kernel_find_kobject(kernel, folder, &kobject, NULL);
	if (err)
		return err;
	walk.memory = kernel_memory(kernel);
	count = count_foreign_uppers(&walk, walk_container(&walk, kobject, KOBJECT));
	record_begin(out, "uppers");
	record_number(out, "foreign", count);
	record_end(out);
	return walk.err;
}
#else
int query_uppers(const char *argument, struct buffer *out)
{
	return 0;
}
#endif
