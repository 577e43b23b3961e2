// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A netdev's channels and rings. Only measurements and restores ask, and no verdict depends on it.
 */
#include <inttypes.h>

#include "base/record.h"
#include "base/words.h"
#include "machine/collect/collect.h"

const char *collect_queues(struct host *host, struct arena *arena, const char *netdev)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_FREE char *records = NULL;
	struct record record;

	if (host_query(host, &records, "queues/%s", netdev) ||
	    !record_next(&(char *){ records }, &record))
		return NULL;
	/* What is stored must compare equal in every version. */
	for (size_t i = 0; i < record.count; i++)
		if (streq_any(record.fields[i].key, "channels", "rx", "tx"))
			buffer_join(&text, ",", "%s:%s", record.fields[i].key,
				    record.fields[i].value);
	return arena_strdup(arena, text.size ? text.data : "fixed");
}

const char *collect_function_queues(struct host *host, struct arena *arena,
				    const struct function *function)
{
	AUTO_BUFFER struct buffer text = { 0 };

	/* A netdev that is down has no rings. */
	array_for_each_pointer(netdev, &function->netdevs)
		if (netdev->up != TRUTH_NO)
			buffer_join(&text, ";", "mtu:%" PRIu64 ",%s", netdev->mtu.value,
				    collect_queues(host, arena, netdev->name) ?: "unknown");
	return arena_strdup(arena, text.size ? text.data : "none");
}
