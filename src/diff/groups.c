// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hosts are alike if their settings are equal and no gap wider than the tolerance parts their
 * bytes. Hashing and sorting find the groups, so no host is held against every other, and the
 * order of the inputs does not change who is with whom.
 */
#include <sys/param.h>

#include "diff/fleet.h"

/* Jobs differ, so a count sets a host apart only if it is one of few beyond a wide gap. */
enum {
	STANDS_OUT_TIMES = 2,
	STANDS_OUT_BY = 1000,
	ONE_STANDS_OUT_IN = 20,
};

/* A host, and the key that all hosts alike to it end up with. */
struct member {
	struct fleet_host *host;
	struct buffer key;
	struct trait *trait; /* the one that is being looked at */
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
		if ((trait->kind == TRAIT_SETTING || trait->kind == TRAIT_BYTES) && trait->text)
			buffer_printf(key, "%zu:%s", strlen(trait->text), trait->text);
		buffer_puts(key, ";");
	}
}

static int order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static const struct trait *trait_of(const void *member)
{
	return (*(struct member *const *)member)->trait;
}

static int by_bytes(const void *a, const void *b)
{
	return order(trait_of(a)->bytes.value, trait_of(b)->bytes.value);
}

static void band_bytes(const struct fleet *fleet, struct bucket *bucket)
{
	size_t band = 0;
	uint64_t previous;

	array_sort(&bucket->members, by_bytes);
	previous = bucket->members.items[0]->trait->bytes.value;
	array_for_each_pointer(member, &bucket->members) {
		band += !bytes_alike(fleet, previous, member->trait->bytes.value);
		previous = member->trait->bytes.value;
		buffer_printf(&member->key, "%zu;", band);
	}
}

/* Unknown comes last. */
static int by_text(const void *a, const void *b)
{
	const char *first = trait_of(a)->text, *second = trait_of(b)->text;

	return first && second ? strcmp(first, second) : !first - !second;
}

/* A host that does not know goes with the most that do. */
static void assume_the_usual(struct bucket *bucket)
{
	const char *usual = NULL, *previous = NULL;
	size_t run = 0, longest = 0;

	array_sort(&bucket->members, by_text);
	array_for_each_pointer(member, &bucket->members) {
		struct trait *trait = member->trait;

		run = trait->text == previous ? run + 1 : 1;
		previous = trait->text;
		if (!trait->text) {
			trait->text = usual;
			trait->is_assumed = true;
		} else if (run > longest) {
			longest = run;
			usual = trait->text;
		}
		if (trait->text)
			buffer_printf(&member->key, "%zu:%s", strlen(trait->text), trait->text);
		buffer_puts(&member->key, ";");
	}
}

static int highest_count_first(const void *a, const void *b)
{
	const struct trait *first = trait_of(a), *second = trait_of(b);

	return first->text && second->text ? order(second->count, first->count) : by_text(a, b);
}

static void mark_high_counts(struct bucket *bucket)
{
	struct member **members = bucket->members.items;
	size_t known = 0, high = 0;
	uint64_t most = 0;

	array_for_each_pointer(member, &bucket->members) {
		known += !!member->trait->text;
		most = MAX(most, member->trait->count);
	}
	if (most < STANDS_OUT_BY)
		return;
	array_sort(&bucket->members, highest_count_first);
	for (size_t i = 1; i < known && i <= MAX(1, known / ONE_STANDS_OUT_IN); i++) {
		uint64_t above = members[i - 1]->trait->count, below = members[i]->trait->count;

		if (above - below >= STANDS_OUT_BY && above / STANDS_OUT_TIMES >= below)
			high = i;
	}
	for (size_t i = 0; high && i < bucket->members.count; i++) {
		members[i]->trait->towers_over = i < high ? members[high]->trait->text : NULL;
		buffer_puts(&members[i]->key, i < high ? "high;" : ";");
	}
}

static void split_by_trait(const struct fleet *fleet, struct bucket *bucket, size_t function,
			   size_t index)
{
	enum trait_kind kind =
		bucket->members.items[0]->host->functions.items[function].traits.items[index].kind;

	if (kind == TRAIT_SETTING || kind == TRAIT_PASSING)
		return;
	array_for_each_pointer(member, &bucket->members)
		member->trait = &member->host->functions.items[function].traits.items[index];
	if (kind == TRAIT_BYTES)
		band_bytes(fleet, bucket);
	else if (kind == TRAIT_IF_KNOWN)
		assume_the_usual(bucket);
	else
		mark_high_counts(bucket);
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

static void split_by_figures(struct fleet *fleet, struct arena *scratch, struct bucket *bucket)
{
	const struct fleet_host *first = bucket->members.items[0]->host;
	struct buckets alike;

	for (size_t function = 0; function < first->functions.count; function++)
		for (size_t i = 0; i < first->functions.items[function].traits.count; i++)
			split_by_trait(fleet, bucket, function, i);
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
		split_by_figures(fleet, &scratch, bucket);
	array_sort(&fleet->groups, largest_first);
}
