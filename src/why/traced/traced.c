// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/traced/traced.h"

#include "common/command.h"
#include "common/waiting.h"
#include "why/traced/tally.h"

struct watch {
	struct tally tally;
	struct failed_call setting; /* what all calls have in common */
};

static void release_watch(struct watch *watch)
{
	tally_release(&watch->tally);
	host_close(watch->setting.host);
}

static void take_failure(const struct verb_failure *seen, struct verb_user user, void *context)
{
	struct watch *watch = context;
	struct failed_call call = watch->setting;

	call.seen = seen;
	call.user = user;
	tally_add(&watch->tally, &call);
}

static void finish(struct watch *watch, struct verbs_tracer *tracer, const struct runner *runner)
{
	struct failures *failures = watch->tally.failures;
	struct verbs_outcome outcome = verbs_tracer_finish(tracer, &failures->arena);

	tally_finish(&watch->tally, outcome.lost_events);
	array_for_each_pointer(note, &outcome.notes)
		*array_push(&failures->arena, &failures->notes) = note;
	if (runner->pid)
		*array_push(&failures->arena, &failures->notes) =
			"The watch ended before the command did, so later failures are missing.";
	else if (!failures->list.count && !failures->lost_events && runner->status &&
		 !runner->interrupted)
		*array_push(&failures->arena, &failures->notes) =
			"The command failed, but the kernel saw no more than routine failures. A provider refuses some requests by itself, such as mlx5's for a QP that is too large or an address with no GID, and those cannot be seen.";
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
	waiting = (struct waiting){ watched->runner, verbs_tracer_events(tracer),
				    verbs_tracer_drain, tracer, process };
	waiting_finish(&waiting, waiting_deadline((double)watched->seconds));
	finish(watch, tracer, watched->runner);
	return 0;
}

int trace_failures(const struct watched *watched, struct failures *failures, struct error *error)
{
	CLEANUP(release_watch) struct watch watch = { .tally.failures = failures };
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
