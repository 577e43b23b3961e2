// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/contexts.h"

#include <inttypes.h>

#include "base/text.h"
#include "machine/collect/processes.h"

/* A process, and how many of its files on one device lead to no context with a known owner. */
struct suspect {
	const struct process *process;
	int64_t spare_files;
};

struct search {
	struct collector *collector;
	struct device_contexts *contexts;
	ARRAY(struct suspect *) suspects;
	struct map by_pid;
};

struct context *context_numbered(struct collector *collector, struct device_contexts *contexts,
				 const char *number)
{
	struct context *context = map_get(&contexts->by_number, number);

	if (context || !number)
		return context;
	context = arena_new(collector->arena, struct context);
	map_put(&contexts->by_number, arena_strdup(collector->arena, number), context);
	return *array_push(collector->arena, &contexts->all) = context;
}

static size_t count_ownerless(const struct device_contexts *contexts)
{
	size_t count = 0;

	array_for_each_pointer(context, &contexts->all)
		count += !context->owner;
	return count;
}

static struct suspect *suspect_of(struct search *search, const struct process *process)
{
	struct arena *arena = search->collector->arena;
	const char *pid = arena_printf(arena, "%" PRIu64, process->pid);
	struct suspect *suspect = map_get(&search->by_pid, pid);

	if (suspect)
		return suspect;
	suspect = arena_new(arena, struct suspect);
	suspect->process = process;
	map_put(&search->by_pid, pid, suspect);
	return *array_push(arena, &search->suspects) = suspect;
}

/* The process whose own thread made the context comes before any that inherited it. */
static void take_file(struct search *search, const struct record *record)
{
	const struct process *process =
		collect_process(search->collector, record_get(record, "pid"));
	const char *number = record_get(record, "context");
	struct context *context = map_get(&search->contexts->by_number, number);
	struct processes *keepers = context ? &context->keepers : NULL;
	bool inherited = record_flag(record, "inherited");

	if (!process)
		return;
	suspect_of(search, process)->spare_files += !number;
	if (!context || context->orphaned == TRUTH_NO)
		return;
	if (!context->owner || !inherited) {
		context->owner = process;
		context->orphaned = truth_of(inherited);
	}
	if (!inherited)
		keepers->count = 0;
	else if (!keepers->count || keepers->items[keepers->count - 1] != process)
		*array_push(search->collector->arena, keepers) = process;
}

/* A mapping keeps a context alive after its descriptor is closed, as in a daemon. */
static void add_mappers(struct search *search)
{
	const char *reason;
	AUTO_FREE char *records = collector_records(search->collector, &reason, "holders/%s,maps",
						    search->contexts->device->verbs_number);
	struct record record;

	for (char *rest = records; record_next(&rest, &record);) {
		const char *pid = record_get(&record, "pid");
		const struct process *process = collect_process(search->collector, pid);

		if (process && !map_get(&search->by_pid, pid))
			suspect_of(search, process)->spare_files = 1;
	}
}

static struct processes list_suspects(const struct search *search, int64_t *files)
{
	struct processes suspects = { 0 };

	*files = 0;
	array_for_each_pointer(suspect, &search->suspects) {
		if (suspect->spare_files <= 0)
			continue;
		*array_push(search->collector->arena, &suspects) = suspect->process;
		*files += suspect->spare_files;
	}
	return suspects;
}

/* Pins stay charged to the process that made them, and a child starts with none. */
static enum truth judge_by_pins(const struct context *context)
{
	struct fact pinned = context->owner->pinned_bytes;

	return pinned.known && !pinned.value && context->ownerless_bytes ? TRUTH_YES :
									   TRUTH_UNKNOWN;
}

/* Without the kernel's memory: who has more files open on the device than it has contexts? */
static void eliminate(struct search *search)
{
	bool sees_all = !search->collector->machine->system.holders_unseen;
	int64_t ownerless = (int64_t)count_ownerless(search->contexts), files;
	struct processes suspects;

	array_for_each_pointer(context, &search->contexts->all) {
		const char *pid = context->owner ? arena_printf(search->collector->arena,
								"%" PRIu64, context->owner->pid) :
						   NULL;
		struct suspect *suspect = map_get(&search->by_pid, pid);

		if (suspect)
			suspect->spare_files--;
	}
	suspects = list_suspects(search, &files);
	if (files < ownerless) {
		add_mappers(search);
		suspects = list_suspects(search, &files);
	}
	array_for_each_pointer(context, &search->contexts->all) {
		if (context->owner)
			continue;
		context->keepers = suspects;
		if (suspects.count != 1 || (!sees_all && files < ownerless))
			continue;
		context->owner = suspects.items[0];
		context->orphaned = judge_by_pins(context);
	}
}

static void search_device(struct collector *collector, struct device_contexts *contexts,
			  const char *files)
{
	AUTO_FREE char *copy = xstrdup(files ?: "");
	struct search search = { collector, contexts };
	struct record record;

	for (char *rest = copy; record_next(&rest, &record);)
		if (streq(record_get(&record, "device"), contexts->device->verbs_number))
			take_file(&search, &record);
	array_for_each_pointer(context, &contexts->all)
		context->owner = context->owner ?: context->user;
	if (count_ownerless(contexts) && files)
		eliminate(&search);
	map_release(&search.by_pid);
}

void find_context_owners(struct collector *collector, const struct all_contexts *devices)
{
	AUTO_BUFFER struct buffer numbers = { 0 };
	AUTO_FREE char *files = NULL;
	const char *reason;

	array_for_each_pointer(contexts, devices) {
		array_for_each_pointer(context, &contexts->all) {
			context->owner = context->creator;
			context->orphaned = context->creator ? TRUTH_NO : TRUTH_UNKNOWN;
		}
		if (count_ownerless(contexts) && contexts->device->verbs_number)
			buffer_join(&numbers, ",", "%s", contexts->device->verbs_number);
	}
	if (numbers.size)
		files = collector_records(collector, &reason, "context-files/%s", numbers.data);
	array_for_each_pointer(contexts, devices)
		if (count_ownerless(contexts))
			search_device(collector, contexts,
				      contexts->device->verbs_number ? files : NULL);
}
