// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>

#include "base/text.h"
#include "host/backend.h"
#include "host/queries.h"

static const struct {
	const char *name;
	int (*run)(const char *argument, struct buffer *out);
} queries[] = {
	{ "system", query_system },
	{ "pci-name", query_pci_name },
	{ "rdma", query_rdma },
	{ "rdma-qps", query_rdma_qps },
	{ "net", query_net },
	{ "uppers", query_uppers },
	{ "holders", query_holders },
	{ "no-cable", query_no_cable },
	{ "statistic", query_statistic },
	{ "queues", query_queues },
	{ "devlink-params", query_devlink_params },
	{ "btf-member", query_btf_member },
	{ "driver-tables", query_driver_tables },
};

static int run_query(const char *question, struct buffer *answer)
{
	AUTO_FREE char *name = xstrdup(question);
	char *argument = name;

	strsep(&argument, "/");
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		if (streq(queries[i].name, name))
			return queries[i].run(argument ?: "", answer);
	return -EOPNOTSUPP;
}

static int live_fetch(struct backend *backend, enum request request, const char *key,
		      struct buffer *answer)
{
	switch (request) {
	case REQUEST_FILE:
		return fetch_file_at(AT_FDCWD, key, 0, answer);
	case REQUEST_LINK:
		return fetch_link_at(AT_FDCWD, key, answer);
	case REQUEST_LIST:
		return fetch_list_at(AT_FDCWD, key, 0, answer);
	default:
		return run_query(key, answer);
	}
}

static void live_close(struct backend *backend)
{
}

struct backend *live_backend(void)
{
	static struct backend live = { live_fetch, live_close };

	return &live;
}
