// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The limits of the rdma and memory controllers, in either version of cgroups. */
#include "machine/collect/cgroups.h"

#include <errno.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"

#define MOUNTS "/sys/fs/cgroup"
/* Version 1 shows no limit as LONG_MAX, rounded down to a page. */
#define V1_NO_LIMIT (UINT64_C(1) << 62)

enum {
	LONGEST_PATH = 4096,
};

struct cgroup {
	const char *mount;
	char *path;
	const char *folder;
	bool version_1;
};

void cgroup_cache_release(struct cgroup_cache *cache)
{
	map_release(&cache->rdma);
	map_release(&cache->memory);
	map_release(&cache->visible);
}

/* For the caller to free. NULL where the controller is off, which is no failure. */
static char *read_file(struct collector *collector, const struct cgroup *cgroup, const char *name,
		       struct cgroup_limits *limits)
{
	char *text = NULL;
	int err = collector_read(collector, &text, "%s/%s", cgroup->folder, name);

	if (err && err != -ENOENT && limits)
		limits->unseen = collector_failure(collector, err);
	return text;
}

static struct fact number_of(const char *text)
{
	uint64_t value;

	return parse_u64(text, &value) ? fact_unknown("not readable") : fact_known(value, "cgroup");
}

/* From lines such as "mlx5_0 hca_handle=2 hca_object=2000". */
static struct fact rdma_value(const char *text, const struct cgroup_limit *limit, const char *key)
{
	AUTO_FREE char *copy = xstrdup(text ?: "");
	struct record record;

	for (char *rest = copy; record_next(&rest, &record);)
		if (record_is(&record, limit->device) &&
		    streq(record_get(&record, "index") ?: "", limit->index ?: ""))
			return number_of(record_get(&record, key));
	return fact_unknown("not readable");
}

static struct cgroup_limit *add_limit(struct collector *collector, const struct cgroup *cgroup,
				      const char *file, uint64_t value,
				      struct cgroup_limits *limits)
{
	struct cgroup_limit *limit = arena_new(collector->arena, struct cgroup_limit);

	limit->cgroup = arena_strdup(collector->arena, *cgroup->path ? cgroup->path : "/");
	limit->file = arena_printf(collector->arena, "%s/%s", cgroup->folder, file);
	limit->limit = value;
	*array_push(collector->arena, &limits->list) = limit;
	return limit;
}

static void read_rdma(struct collector *collector, const struct cgroup *cgroup,
		      struct cgroup_limits *limits)
{
	static const char *const resources[] = { "hca_handle", "hca_object" };
	AUTO_FREE char *maxima = read_file(collector, cgroup, "rdma.max", limits);
	AUTO_FREE char *current = NULL;
	AUTO_FREE char *events = NULL;
	struct record record;

	for (char *rest = maxima; record_next(&rest, &record);) {
		for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
			AUTO_FREE char *event = xasprintf("%s.max", resources[i]);
			struct cgroup_limit *limit;
			uint64_t value;

			if (!record_get_number(&record, resources[i], &value))
				continue;
			if (!limits->list.count) {
				current = read_file(collector, cgroup, "rdma.current", NULL);
				events = read_file(collector, cgroup, "rdma.events.local", NULL);
			}
			limit = add_limit(collector, cgroup, "rdma.max", value, limits);
			limit->device = arena_strdup(collector->arena, record.type);
			limit->index = field_text(collector, &record, "index");
			limit->resource = resources[i];
			limit->used = rdma_value(current, limit, resources[i]);
			limit->refusals = rdma_value(events, limit, event);
		}
	}
}

/* The kernel drops these pages before it refuses. */
static uint64_t page_cache(struct collector *collector, const struct cgroup *cgroup)
{
	AUTO_FREE char *text = read_file(collector, cgroup, "memory.stat", NULL);
	uint64_t bytes = 0;

	for_each_line(line, text) {
		const char *key = after_text(next_word(&line), cgroup->version_1 ? "total_" : "");

		if (streq_any(key, "active_file", "inactive_file"))
			bytes = add_saturating(bytes, number_of(next_word(&line)).value);
	}
	return bytes;
}

static void read_memory(struct collector *collector, const struct cgroup *cgroup,
			struct cgroup_limits *limits)
{
	const char *max_file = cgroup->version_1 ? "memory.limit_in_bytes" : "memory.max";
	const char *used_file = cgroup->version_1 ? "memory.usage_in_bytes" : "memory.current";
	AUTO_FREE char *max = read_file(collector, cgroup, max_file, limits);
	AUTO_FREE char *used = NULL;
	struct cgroup_limit *limit;
	uint64_t value, cached;

	if (parse_u64(max, &value) || value >= V1_NO_LIMIT)
		return;
	limit = add_limit(collector, cgroup, max_file, value, limits);
	used = read_file(collector, cgroup, used_file, NULL);
	limit->used = number_of(used);
	cached = page_cache(collector, cgroup);
	if (cached <= limit->used.value)
		limit->used.value -= cached;
}

/* A controller that no hierarchy of version 1 has is in that of version 2. False with neither. */
static bool find_cgroup(struct arena *scratch, const char *listing, const char *controller,
			struct cgroup *cgroup)
{
	bool hybrid = false;

	for_each_line(line, arena_strdup(scratch, listing)) {
		const char *names = strsep(&line, ":") ? strsep(&line, ":") : NULL;
		struct strings controllers = strings_split(scratch, names, ",");

		if (!starts_with(line, "/"))
			continue;
		if (strings_have(&controllers, controller)) {
			*cgroup = (struct cgroup){ arena_printf(scratch, MOUNTS "/%s", names), line,
						   .version_1 = true };
			return true;
		}
		if (!*names)
			cgroup->path = line;
		else
			hybrid |= !starts_with(names, "name=");
	}
	cgroup->mount = hybrid ? MOUNTS "/unified" : MOUNTS;
	return cgroup->path;
}

/* Where its folder is not mounted, a missing file says nothing. */
static const char *why_unseen(struct collector *collector, struct cgroup_cache *cache,
			      const struct cgroup *cgroup)
{
	const char *folder = arena_printf(collector->arena, "%s%s", cgroup->mount, cgroup->path);
	const char **reason = map_get(&cache->visible, folder);
	AUTO_FREE char *text = NULL;
	int err;

	if (reason)
		return *reason;
	reason = arena_new(collector->arena, const char *);
	err = collector_read(collector, &text, "%s/%s", folder,
			     cgroup->version_1 ? "notify_on_release" : "cgroup.controllers");
	if (err == -ENOENT && collector->machine->system.complete)
		*reason = "its cgroup is not mounted here";
	else if (err)
		*reason = collector_failure(collector, err);
	map_put(&cache->visible, folder, reason);
	return *reason;
}

static void climb(struct collector *collector, struct cgroup_cache *cache, const char *listing,
		  const char *controller, struct cgroup_limits *all)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };
	bool is_rdma = streq(controller, "rdma");
	struct map *known = is_rdma ? &cache->rdma : &cache->memory;
	struct cgroup cgroup = { 0 };

	if (!find_cgroup(&scratch, listing, controller, &cgroup))
		return;
	if (strstr(cgroup.path, "/../") || ends_with(cgroup.path, "/..") ||
	    strlen(cgroup.path) > LONGEST_PATH) {
		all->unseen = "its cgroup is outside this cgroup namespace";
		return;
	}
	if (streq(cgroup.path, "/"))
		*cgroup.path = '\0';
	all->unseen = why_unseen(collector, cache, &cgroup);
	/* The top has limits too, if it is a container's. */
	for (;; *strrchr(cgroup.path, '/') = '\0') {
		struct cgroup_limits *own;

		cgroup.folder = arena_printf(&scratch, "%s%s", cgroup.mount, cgroup.path);
		own = map_get(known, cgroup.folder);
		if (!own) {
			own = arena_new(collector->arena, struct cgroup_limits);
			(is_rdma ? read_rdma : read_memory)(collector, &cgroup, own);
			map_put(known, arena_strdup(collector->arena, cgroup.folder), own);
		}
		array_for_each_pointer(limit, &own->list)
			*array_push(collector->arena, &all->list) = limit;
		all->unseen = all->unseen ?: own->unseen;
		if (!*cgroup.path)
			return;
	}
}

void collect_cgroup_limits(struct collector *collector, struct cgroup_cache *cache,
			   struct allowance *allowance)
{
	AUTO_FREE char *listing = NULL;
	int err = collector_read(collector, &listing, "/proc/%" PRIu64 "/cgroup",
				 allowance->process->pid);

	if (err) {
		allowance->rdma.unseen = collector_failure(collector, err);
		allowance->memory.unseen = allowance->rdma.unseen;
		return;
	}
	climb(collector, cache, listing, "rdma", &allowance->rdma);
	climb(collector, cache, listing, "memory", &allowance->memory);
}
