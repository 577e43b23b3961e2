// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/traced/tally.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "bpf/verbs/names.h"
#include "why/cause.h"

/* The figures are those of the first call. */
static void count_failure(struct tally *tally, const struct rule *rule,
			  const struct failed_call *call)
{
	const struct verb_call *verb = &call->seen->call;
	struct failures *failures = tally->failures;
	AUTO_FREE char *key = xasprintf("%x %x %s %x %p %" PRIx64, verb->pid, verb->device,
					verb_name(verb->verb).text, verb->error, (const void *)rule,
					rule->variant ? rule->variant(call) : 0);
	size_t *place = map_get(&tally->places, key);

	if (place) {
		failures->list.items[*place].count++;
	} else if (failures->list.count == TALLY_MOST_FAILURES) {
		tally->unlisted++;
	} else {
		struct failure failure = rule_apply(rule, call);

		place = arena_new(&failures->arena, size_t);
		*place = failures->list.count;
		map_put(&tally->places, arena_strdup(&failures->arena, key), place);
		*array_push(&failures->arena, &failures->list) = failure;
	}
}

void tally_add(struct tally *tally, const struct failed_call *call)
{
	struct failures *failures = tally->failures;

	if (call->seen->call.error == ENODEV &&
	    streq(verb_name(call->seen->call.verb).text, "rdma_bind_addr")) {
		tally->unbound++;
	} else if (call->seen->call.error) {
		const struct rule *rule = rule_find(call);

		if (rule)
			count_failure(tally, rule, call);
	} else if (!tally->privilege_is_told) {
		const char *note = judge_privilege(call);

		if (note)
			*array_push(&failures->arena, &failures->notes) = note;
		tally->privilege_is_told = note;
	}
}

void tally_finish(struct tally *tally, uint64_t lost_events)
{
	struct failures *failures = tally->failures;

	failures->lost_events = lost_events;
	/* A hook that missed a run rules nothing out. */
	array_for_each(failure, &failures->list)
		if (lost_events && !failure->cause)
			cause_rank(&failures->arena, failure, 0);
	if (tally->unbound)
		*array_push(&failures->arena, &failures->notes) = arena_printf(
			&failures->arena,
			"rdma_bind_addr found no RDMA device for an address %" PRIu64
			" time%s (ENODEV). That is how libfabric tries each netdev. If the job failed there, it was given the address of a netdev without RDMA.",
			tally->unbound, plural(tally->unbound));
	if (tally->unlisted)
		*array_push(&failures->arena, &failures->notes) = arena_printf(
			&failures->arena,
			"%" PRIu64 " more calls failed, in other than the %d ways listed.",
			tally->unlisted, TALLY_MOST_FAILURES);
}

void tally_release(struct tally *tally)
{
	map_release(&tally->places);
}
