// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hosts are alike if their settings are equal and no gap wider than the tolerance parts their
 * bytes. Hashing and sorting find the groups, so no host is held against every other, and the
 * order of the inputs does not change who is with whom.
 */
#include "diff/fleet.h"

/* A host, and the key that all hosts alike to it end up with. */
struct member {
	struct fleet_host *host;
	struct buffer key;
	uint64_t bytes; /* of the function that is being banded */
};

struct bucket {
	ARRAY(struct member *) members;
};

struct buckets {
	struct bucket **items;
	size_t count;
};

static struct buckets sort_into_buckets(struct arena *arena, struct member *const *members,
					size_t count)
{
	CLEANUP(map_release) struct map by_key = { 0 };
	struct buckets buckets = { 0 };

	for (size_t i = 0; i < count; i++) {
		const char *key = buffer_text(&members[i]->key);
		struct bucket *bucket = map_get(&by_key, key);

		if (!bucket) {
			bucket = arena_new(arena, struct bucket);
			map_put(&by_key, arena_strdup(arena, key), bucket);
			*array_push(arena, &buckets) = bucket;
		}
		*array_push(arena, &bucket->members) = members[i];
		buffer_release(&members[i]->key);
	}
	return buckets;
}

/* With its length, so that no text can pass for the end of one trait and the start of the next. */
static void append_settings(struct buffer *key, const struct subject *subject)
{
	array_for_each(trait, &subject->traits) {
		if (trait->kind != TRAIT_PASSING && trait->text)
			buffer_printf(key, "%zu:%s", strlen(trait->text), trait->text);
		buffer_puts(key, ";");
	}
}

static uint64_t bytes_of(const struct subject *function)
{
	array_for_each(trait, &function->traits)
		if (trait->kind == TRAIT_BYTES)
			return trait->bytes.value;
	return 0;
}

static int order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_bytes(const void *a, const void *b)
{
	return order((*(struct member *const *)a)->bytes, (*(struct member *const *)b)->bytes);
}

static void band_function(const struct fleet *fleet, struct bucket *bucket, size_t function)
{
	size_t band = 0;
	uint64_t previous;

	array_for_each_pointer(member, &bucket->members)
		member->bytes = bytes_of(&member->host->functions.items[function]);
	array_sort(&bucket->members, by_bytes);
	previous = bucket->members.items[0]->bytes;
	array_for_each_pointer(member, &bucket->members) {
		band += !bytes_alike(fleet, previous, member->bytes);
		previous = member->bytes;
		buffer_printf(&member->key, "%zu;", band);
	}
}

static int by_position(const void *a, const void *b)
{
	return order((*(struct fleet_host *const *)a)->position,
		     (*(struct fleet_host *const *)b)->position);
}

static void add_group(struct fleet *fleet, const struct bucket *bucket)
{
	struct group *group = arena_new(&fleet->arena, struct group);

	array_for_each_pointer(member, &bucket->members)
		*array_push(&fleet->arena, &group->hosts) = member->host;
	array_sort(&group->hosts, by_position);
	*array_push(&fleet->arena, &fleet->groups) = group;
}

static void split_by_bytes(struct fleet *fleet, struct arena *scratch, struct bucket *bucket)
{
	size_t functions = bucket->members.items[0]->host->functions.count;
	struct buckets alike;

	for (size_t function = 0; function < functions; function++)
		band_function(fleet, bucket, function);
	alike = sort_into_buckets(scratch, bucket->members.items, bucket->members.count);
	array_for_each_pointer(part, &alike)
		add_group(fleet, part);
}

static int largest_first(const void *a, const void *b)
{
	const struct group *first = *(struct group *const *)a, *second = *(struct group *const *)b;

	return order(second->hosts.count, first->hosts.count) ?:
		       by_position(first->hosts.items, second->hosts.items);
}

void fleet_form_groups(struct fleet *fleet)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };
	struct bucket all = { 0 };
	struct buckets same_settings;

	array_for_each_pointer(host, &fleet->hosts) {
		struct member *member = arena_new(&scratch, struct member);

		member->host = host;
		append_settings(&member->key, &host->system);
		array_for_each(function, &host->functions)
			append_settings(&member->key, function);
		*array_push(&scratch, &all.members) = member;
	}
	same_settings = sort_into_buckets(&scratch, all.members.items, all.members.count);
	array_for_each_pointer(bucket, &same_settings)
		split_by_bytes(fleet, &scratch, bucket);
	array_sort(&fleet->groups, largest_first);
}
