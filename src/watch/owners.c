// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/owners.h"

#include <sys/param.h>

#include "base/text.h"

enum {
	MOST_ABSENCES = 5,
};

static void free_followed(struct followed *followed)
{
	arena_release(&followed->arena);
	free(followed);
}

static void start_from_nothing(struct series *series, const struct growth *growth)
{
	series_set(series, growth->history_count - 1, METHOD_COUNTER, fact_known(0, NULL));
	series->bytes = fact_unknown(NULL);
}

/* If the sample before was whole, a newcomer had nothing then. */
static struct followed *follow(struct following *following, const struct growth *growth,
			       const struct rdma_owner *owner, bool is_newcomer)
{
	struct followed *followed = xcalloc(1, sizeof(*followed));
	AUTO_BUFFER struct buffer job = { 0 };

	job_describe(&owner->job, &job);
	followed->key = arena_strdup(&followed->arena, owner->key);
	followed->name =
		arena_strdup(&followed->arena, owner->process ? owner->process->name : NULL);
	followed->job = arena_strdup(&followed->arena, owner->job.name);
	followed->job_text = arena_strdup(&followed->arena, job.data);
	series_forget(&followed->registered);
	series_forget(&followed->pinned);
	if (is_newcomer) {
		start_from_nothing(&followed->registered, growth);
		start_from_nothing(&followed->pinned, growth);
		followed->registered.first_objects[RDMA_MR] = fact_known(0, NULL);
	}
	return *array_push(NULL, &following->owners) = followed;
}

/* A lower bound that moves with the cut is no growth. */
static void take_figures(struct followed *followed, const struct growth *growth,
			 const struct rdma_owner *owner)
{
	if (!owner->cut_short[RDMA_MR])
		series_set(&followed->registered, growth->history_count, METHOD_COUNTER,
			   owner->registered_bytes);
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		if (!owner->cut_short[kind])
			series_set_objects(&followed->registered, kind, owner->objects[kind]);
	series_set(&followed->pinned, growth->history_count, METHOD_COUNTER, owner->pinned_bytes);
	followed->is_cut_short = owner->cut_short[RDMA_MR];
	followed->other_pd_users =
		(struct fact){ owner->other_pd_users.known, owner->other_pd_users.value };
	followed->is_present = true;
	followed->absences = 0;
}

static void drop_long_absent(struct following *following, const struct growth *growth)
{
	size_t kept = 0;

	array_for_each_pointer(followed, &following->owners) {
		if (!followed->is_present && !following->unseen) {
			series_set(&followed->registered, growth->history_count, METHOD_COUNTER,
				   fact_known(0, NULL));
			series_set_objects(&followed->registered, RDMA_MR, fact_known(0, NULL));
		}
		if (followed->is_present || ++followed->absences <= MOST_ABSENCES)
			following->owners.items[kept++] = followed;
		else
			free_followed(followed);
	}
	following->owners.count = kept;
}

static int compare_followed(const void *left, const void *right)
{
	const struct followed *a = *(struct followed *const *)left;
	const struct followed *b = *(struct followed *const *)right;
	uint64_t size_a = MAX(a->registered.bytes.value, a->pinned.bytes.value);
	uint64_t size_b = MAX(b->registered.bytes.value, b->pinned.bytes.value);

	return size_a != size_b ? (size_a > size_b ? -1 : 1) : compare_names(&a->key, &b->key);
}

void following_sample(struct following *following, const struct growth *growth,
		      const struct machine *machine)
{
	bool was_whole = growth->samples > 1 && !following->unseen;
	CLEANUP(map_release) struct map by_key = { 0 };
	struct rdma_owners owners;

	arena_release(&following->arena);
	owners = rdma_owners_by(&following->arena, machine, following->by, following->only_uid);
	following->unseen = arena_strdup(&following->arena, owners.unseen);
	array_for_each_pointer(followed, &following->owners) {
		series_begin(&followed->registered, MIN(growth->samples - 1, GROWTH_HISTORY));
		series_begin(&followed->pinned, MIN(growth->samples - 1, GROWTH_HISTORY));
		followed->other_pd_users = fact_unknown(NULL);
		followed->is_present = followed->is_cut_short = false;
		map_put(&by_key, followed->key, followed);
	}
	array_for_each_pointer(owner, &owners)
		take_figures(map_get(&by_key, owner->key) ?:
				     follow(following, growth, owner, was_whole),
			     growth, owner);
	drop_long_absent(following, growth);
	array_sort(&following->owners, compare_followed);
}

void following_release(struct following *following)
{
	array_for_each_pointer(followed, &following->owners)
		free_followed(followed);
	free(following->owners.items);
	arena_release(&following->arena);
}
