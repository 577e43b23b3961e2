// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/traced/traced.h"

#include <inttypes.h>

#include "base/map.h"
#include "bpf/verbs/names.h"
#include "common/command.h"
#include "common/waiting.h"
#include "why/traced/judge.h"

enum {
	MOST_FAILURES = 4096,
};

struct watch {
	struct failures *failures;
	struct failed_call setting; /* what all calls have in common */
	struct map places;	    /* of the failures in their list, by what makes them alike */
	uint64_t unlisted;
	bool privilege_is_told;
};

static void release_watch(struct watch *watch)
{
	map_release(&watch->places);
	host_close(watch->setting.host);
}

static void add_note(struct failures *failures, const char *note)
{
	*array_push(&failures->arena, &failures->notes) = note;
}

/* The figures are those of the first call. */
static void count_failure(struct watch *watch, const struct rule *rule,
			  const struct failed_call *call)
{
	const struct verb_call *verb = &call->seen->call;
	struct failures *failures = watch->failures;
	AUTO_FREE char *key = xasprintf("%x %x %s %x %p", verb->pid, verb->device,
					verb_name(verb->verb).text, verb->error, (const void *)rule);
	size_t *place = map_get(&watch->places, key);

	if (place) {
		failures->list.items[*place].count++;
	} else if (failures->list.count == MOST_FAILURES) {
		watch->unlisted++;
	} else {
		struct failure failure = rule_apply(rule, call);

		place = arena_new(&failures->arena, size_t);
		*place = failures->list.count;
		map_put(&watch->places, arena_strdup(&failures->arena, key), place);
		*array_push(&failures->arena, &failures->list) = failure;
	}
}

static void take_failure(const struct verb_failure *seen, struct verb_user user, void *context)
{
	struct watch *watch = context;
	struct failed_call call = watch->setting;

	call.seen = seen;
	call.user = user;
	if (seen->call.error) {
		const struct rule *rule = rule_find(&call);

		if (rule)
			count_failure(watch, rule, &call);
	} else if (!watch->privilege_is_told) {
		const char *note = judge_privilege(&call);

		if (note)
			add_note(watch->failures, note);
		watch->privilege_is_told = note;
	}
}

static void finish(struct watch *watch, struct verbs_tracer *tracer, const struct runner *runner)
{
	struct failures *failures = watch->failures;
	struct verbs_outcome outcome = verbs_tracer_finish(tracer, &failures->arena);

	failures->lost_events = outcome.lost_events;
	array_for_each_pointer(note, &outcome.notes)
		add_note(failures, note);
	if (watch->unlisted)
		add_note(failures, arena_printf(&failures->arena,
						"%" PRIu64 " more calls failed, in other than the %d ways listed.",
						watch->unlisted, MOST_FAILURES));
	if (!failures->list.count && runner->status && !runner->interrupted)
		add_note(failures,
			 "The command failed, but no verb did in the kernel. A provider refuses some requests by itself, such as mlx5's for a QP that is too large or an empty GID, and those cannot be seen.");
}

static int run(struct watch *watch, const struct watched *watched, const struct awaited *process,
	       struct error *error)
{
	struct verbs_options options = { .pid = process ? process->pid : (uint64_t)getpid(),
					 .cgroup = -1,
					 .on_failure = take_failure,
					 .context = watch };
	AUTO_VERBS_TRACER struct verbs_tracer *tracer = NULL;
	struct waiting waiting;
	int status = verbs_tracer_attach(&options, &tracer, error);

	if (status)
		return status;
	watch->setting.blind = verbs_tracer_blind(tracer);
	status = runner_start(watched->runner);
	if (status)
		return status;
	if (process)
		waiting_announce("watching", (double)watched->seconds);
	waiting = (struct waiting){ watched->runner, verbs_tracer_events(tracer), verbs_tracer_drain,
				    tracer, process };
	waiting_finish(&waiting, waiting_deadline((double)watched->seconds));
	finish(watch, tracer, watched->runner);
	return 0;
}

int trace_failures(const struct watched *watched, struct failures *failures, struct error *error)
{
	CLEANUP(release_watch) struct watch watch = { failures };
	struct awaited process;
	int status;

	watch.setting = (struct failed_call){ .host = host_open_live(NULL),
					      .page_size = (uint64_t)getpagesize(),
					      .arena = &failures->arena };
	host_read_u64(watch.setting.host, &watch.setting.first_max_map_count,
		      "/proc/sys/vm/max_map_count");
	if (watched->runner->argv)
		return run(&watch, watched, NULL, error);
	status = awaited_open(watched->pid, &process, error);
	if (status)
		return status;
	status = run(&watch, watched, &process, error);
	close(process.fd);
	return status;
}
