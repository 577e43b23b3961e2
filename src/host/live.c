// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>

#include "base/text.h"
#include "host/backend.h"
#include "host/query/container.h"
#include "host/query/queries.h"

static const struct {
	const char *name;
	host_query_fn *run;
} queries[] = {
	{ "system", query_system },
	{ "pci-name", query_pci_name },
	{ "rdma", query_rdma },
	{ "rdma-counts", query_rdma_counts },
	{ "rdma-owners", query_rdma_owners },
	{ "rdma-queues", query_rdma_queues },
	{ "context-files", query_context_files },
	{ "pinned-pages", query_pinned_pages },
	{ "rdma-qps", query_rdma_qps },
	{ "rdma-pools", query_rdma_pools },
	{ "net", query_net },
	{ "uppers", query_uppers },
	{ "holders", query_holders },
	{ "mappings", query_mappings },
	{ "no-cable", query_no_cable },
	{ "statistic", query_statistic },
	{ "queues", query_queues },
	{ "page-pools", query_page_pools },
	{ "devlink-params", query_devlink_params },
	{ "devlink-icm", query_devlink_icm },
	{ "btf-member", query_btf_member },
};

struct live {
	struct backend backend;
	host_query_fn *driver_tables;
};

static int run_query(const struct live *live, const char *question, struct buffer *answer)
{
	AUTO_FREE char *name = xstrdup(question);
	char *argument = name;

	strsep(&argument, "/");
	if (streq(name, "driver-tables") && live->driver_tables)
		return live->driver_tables(argument ?: "", answer);
	if (streq(name, "iommu-tables") && live->driver_tables)
		return query_iommu_tables(argument ?: "", answer);
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		if (streq(queries[i].name, name))
			return queries[i].run(argument ?: "", answer);
	return -EOPNOTSUPP;
}

static int live_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
		      struct buffer *answer)
{
	switch (kind) {
	case FETCH_FILE:
		return container_fetch_file(key, answer);
	case FETCH_LINK:
		return fetch_link_at(AT_FDCWD, key, answer);
	case FETCH_LIST:
		return fetch_list_at(AT_FDCWD, key, 0, answer);
	default:
		return run_query((struct live *)backend, key, answer);
	}
}

static void live_close(struct backend *backend)
{
	free(backend);
}

struct backend *live_backend(host_query_fn *driver_tables)
{
	struct live *live = xcalloc(1, sizeof(*live));

	*live = (struct live){ { live_fetch, live_close }, driver_tables };
	return &live->backend;
}
