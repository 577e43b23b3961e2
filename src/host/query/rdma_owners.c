// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The objects of processes. Each leads to its context, since it loses its pid with its thread. */
#include "host/query/rdma_owners.h"

#include <errno.h>
#include <inttypes.h>

#include "base/array.h"
#include "base/map.h"
#include "base/record.h"
#include "base/text.h"
#include "base/units.h"
#include "host/query/nldev.h"
#include "host/query/qp_dump.h"
#include "host/query/queries.h"

#define NONE UINT64_MAX

enum {
	MOST_REGIONS = 2 * NLDEV_MOST_LISTED,
	MOST_QPS = 1024, /* each costs firmware a command */
};

struct group {
	uint64_t pid, context; /* or NONE */
	uint64_t count, users, bytes, on_demand_bytes, implicit;
};

struct pd {
	uint64_t number, context;
};

struct objects {
	struct nldev *nldev;
	enum nldev_kind kind;
	struct arena arena;
	ARRAY(struct pd) pds; /* by number, as the kernel lists them */
	ARRAY(struct group *) groups;
	struct map by_key;
	struct group *last;
};

static uint64_t number_or_none(const struct nlattr *attribute)
{
	uint64_t value;

	return netlink_get_number(attribute, &value) ? value : NONE;
}

static int find_odp(const struct nlattr *attribute, void *context)
{
	enum region_kind *kind = context;
	const char *text = netlink_get_text(attribute);

	/* A name and its value are two attributes in a row. */
	if (*kind == REGION_PLAIN) {
		if (mnl_attr_get_type(attribute) == ATTR(DRIVER_STRING) && streq(text, "odp"))
			*kind = REGION_ON_DEMAND;
		return MNL_CB_OK;
	}
	if (streq(text, "implicit"))
		*kind = REGION_IMPLICIT;
	return MNL_CB_STOP;
}

enum region_kind region_kind_of(const struct nlattr *driver_table)
{
	enum region_kind kind = REGION_PLAIN;

	if (driver_table)
		mnl_attr_parse_nested(driver_table, find_odp, &kind);
	return kind;
}

static int compare_pds(const void *left, const void *right)
{
	const struct pd *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static uint64_t context_of(const struct objects *objects, const struct attributes *found)
{
	struct pd wanted = { number_or_none(found->of[ATTR(RES_PDN)]) };
	const struct pd *pd;

	if (found->of[ATTR(RES_CTXN)] || !objects->pds.count)
		return number_or_none(found->of[ATTR(RES_CTXN)]);
	pd = bsearch(&wanted, objects->pds.items, objects->pds.count, sizeof(wanted), compare_pds);
	return pd ? pd->context : NONE;
}

static struct group *group_of(struct objects *objects, uint64_t pid, uint64_t context)
{
	AUTO_FREE char *key = NULL;

	if (objects->last && objects->last->pid == pid && objects->last->context == context)
		return objects->last;
	key = xasprintf("%" PRIu64 " %" PRIu64, pid, context);
	objects->last = map_get(&objects->by_key, key);
	if (!objects->last) {
		objects->last = arena_new(&objects->arena, struct group);
		*objects->last = (struct group){ pid, context };
		map_put(&objects->by_key, arena_strdup(&objects->arena, key), objects->last);
		*array_push(&objects->arena, &objects->groups) = objects->last;
	}
	return objects->last;
}

static void add_region(struct group *group, const struct attributes *found)
{
	enum region_kind kind = region_kind_of(found->of[ATTR(DRIVER)]);
	uint64_t length = 0;

	netlink_get_number(found->of[ATTR(RES_MRLEN)], &length);
	/* No buffer has the length of an implicit region, or of mlx5's null region. */
	if (kind == REGION_IMPLICIT || length > INT64_MAX)
		group->implicit++;
	else if (kind == REGION_ON_DEMAND)
		group->on_demand_bytes = add_saturating(group->on_demand_bytes, length);
	else
		group->bytes = add_saturating(group->bytes, length);
}

static void on_pd(const struct attributes *found, void *context)
{
	struct objects *objects = context;

	if (found->of[ATTR(RES_PDN)])
		*array_push(&objects->arena, &objects->pds) =
			(struct pd){ number_or_none(found->of[ATTR(RES_PDN)]),
				     number_or_none(found->of[ATTR(RES_CTXN)]) };
}

static void on_object(const struct attributes *found, void *context)
{
	struct objects *objects = context;
	struct group *group;
	uint64_t users;

	if (found->of[ATTR(RES_KERN_NAME)])
		return;
	group = group_of(objects, number_or_none(found->of[ATTR(RES_PID)]),
			 context_of(objects, found));
	group->count++;
	if (objects->kind == NLDEV_MR)
		add_region(group, found);
	if (objects->kind != NLDEV_PD)
		return;
	on_pd(found, objects);
	if (netlink_get_number(found->of[ATTR(RES_USECNT)], &users))
		group->users += users;
}

static void record_group(const struct objects *objects, const struct group *group)
{
	struct buffer *out = objects->nldev->out;

	nldev_begin_record(objects->nldev, "object", objects->kind);
	record_number(out, "count", group->count);
	if (group->pid != NONE)
		record_number(out, "pid", group->pid);
	if (group->context != NONE)
		record_number(out, "context", group->context);
	if (objects->kind == NLDEV_PD)
		record_number(out, "users", group->users);
	if (objects->kind == NLDEV_MR) {
		record_number(out, "bytes", group->bytes);
		record_number(out, "on_demand_bytes", group->on_demand_bytes);
		record_number(out, "implicit", group->implicit);
	}
	record_end(out);
}

static void list_kind(struct objects *objects, enum nldev_kind kind, uint64_t most)
{
	int err;

	objects->kind = kind;
	err = nldev_list(objects->nldev, kind, most, on_object, objects);
	array_for_each_pointer(group, &objects->groups)
		record_group(objects, group);
	if (!err || err == -ECANCELED) {
		nldev_begin_record(objects->nldev, "listed", kind);
		record_number(objects->nldev->out, "cut_short", err != 0);
		record_end(objects->nldev->out);
	}
	map_release(&objects->by_key);
	objects->groups.count = 0;
	objects->last = NULL;
}

static int dump_regions(struct nldev *nldev)
{
	struct objects objects = { nldev };

	nldev_count(nldev);
	list_kind(&objects, NLDEV_CTX, NLDEV_MOST_LISTED);
	list_kind(&objects, NLDEV_PD, NLDEV_MOST_LISTED);
	list_kind(&objects, NLDEV_MR, MOST_REGIONS);
	arena_release(&objects.arena);
	return 0;
}

static int dump_queues(struct nldev *nldev)
{
	struct objects objects = { nldev };

	nldev_count(nldev);
	if (nldev->counted[NLDEV_CTX] && !nldev->counts[NLDEV_CTX])
		return 0;
	list_kind(&objects, NLDEV_CQ, NLDEV_MOST_LISTED);
	if (nldev->counts[NLDEV_QP] <= MOST_QPS) {
		nldev_list(nldev, NLDEV_PD, NLDEV_MOST_LISTED, on_pd, &objects);
		list_kind(&objects, NLDEV_QP, MOST_QPS);
	}
	arena_release(&objects.arena);
	return 0;
}

static int for_each_device(const char *argument, int (*dump)(struct nldev *nldev),
			   struct buffer *out)
{
	return starts_with(argument, "moved") ? nldev_for_each_moved(dump, out) :
						nldev_for_each(NULL, dump, out);
}

int query_rdma_owners(const char *argument, struct buffer *out)
{
	return for_each_device(argument, dump_regions, out);
}

int query_rdma_queues(const char *argument, struct buffer *out)
{
	AUTO_CLOSE int lock = -1;

	if (!ends_with(argument, "anyway") && !qp_dump_is_safe())
		return -EOPNOTSUPP;
	return qp_dump_lock(&lock) ?: for_each_device(argument, dump_queues, out);
}
