// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Weighing by difference: park, let memory settle, restore, and repeat. */
#include "base/stats.h"
#include "base/text.h"
#include "machine/collect/collect.h"
#include "reclaim/fabric.h"
#include "reclaim/last_look.h"
#include "reclaim/log.h"
#include "reclaim/park.h"
#include "reclaim/reclaim.h"
#include "reclaim/settle.h"
#include "reclaim/sysfs.h"
#include "reclaim/window.h"

struct savings {
	struct saving *items;
	size_t count;
};

struct weighing {
	struct savings whole, rdma;
	const char *queues; /* in the first round */
	struct fabric fabric;
};

static int weigh_part(struct session *session, struct step *step, enum parked part,
		      struct machine **machine, const struct level *bound, struct savings *savings,
		      struct error *error)
{
	int err = last_look_unbind(session, step, part, machine, error);
	struct level parked;

	if (err || step->result != RESULT_PLANNED)
		return err;
	parked = meminfo_settle(session->host);
	*array_push(&session->plan->arena, savings) = saving_between(bound, &parked);
	return 0;
}

static int weigh(struct session *session, struct step *step, const struct level *bound,
		 struct weighing *weighing, struct error *error)
{
	AUTO_MACHINE struct machine *machine = NULL;
	int err = park_claim(session, step->before, error);

	if (!err && step->before->aux_stems.count)
		err = weigh_part(session, step, PARKED_RDMA_ONLY, &machine, bound, &weighing->rdma,
				 error);
	/* Look afresh, unless the function has lost its port with the RDMA device and would read as
	 * unknown. */
	if (machine && step->result == RESULT_PLANNED &&
	    !function_has_infiniband(machine_find(machine, step->name)))
		machine_free(TAKE(machine));
	if (!err && step->result == RESULT_PLANNED && step->action == PARKED_FUNCTION)
		err = weigh_part(session, step, PARKED_FUNCTION, &machine, bound, &weighing->whole,
				 error);
	return err;
}

static void put_back(struct session *session, struct step *step)
{
	struct error error;
	int err = unpark_step(session, step, step->before, &error);

	if (!err)
		return;
	step_fail(session, step, err, &error);
	session->plan->needs_person = true;
}

static void run_round(struct session *session, struct step *step, struct weighing *weighing)
{
	struct level bound = meminfo_settle(session->host);
	AUTO_MACHINE struct machine *machine = session_collect(session);
	size_t earlier_rounds = weighing->whole.count;
	const char *queues;
	struct error error;
	int err;

	if (!guard_again(session, step, machine))
		return;
	queues = collect_function_queues(session->host, &session->plan->arena,
					 machine_find(machine, step->name));
	weighing->queues = weighing->queues ?: queues;
	/* From here on it is our own rebinding that moves the link. */
	step->link_state = NULL;
	err = journal_enter(session, step, PHASE_PARKING, &error);
	if (err) {
		step_fail(session, step, err, &error);
		return;
	}
	err = weigh(session, step, &bound, weighing, &error);
	/* Our own rebinding has reset the rings, so this round weighed something else. */
	if (!streq(queues, weighing->queues))
		weighing->whole.count = earlier_rounds;
	if (err)
		step_fail(session, step, err, &error);
	else if (step->result == RESULT_PLANNED && !fabric_check(session, &weighing->fabric))
		step->result = RESULT_ROLLED_BACK;
	if (err != ERR_STUCK)
		put_back(session, step);
}

/* The median, with the larger of the rounds' spread and one round's own noise. */
static struct saving summarise(const struct savings *savings)
{
	AUTO_FREE double *values = xcalloc(savings->count + 1, 3 * sizeof(*values));
	double *available = values + savings->count, *noise = available + savings->count;
	int64_t low = INT64_MAX, high = INT64_MIN;
	struct saving summary = { 0 };

	for (size_t i = 0; i < savings->count; i++) {
		const struct saving *saving = &savings->items[i];

		if (!saving->known)
			return summary;
		values[i] = (double)saving->bytes;
		available[i] = (double)saving->available_bytes;
		noise[i] = (double)saving->noise_bytes;
		low = saving->bytes < low ? saving->bytes : low;
		high = saving->bytes > high ? saving->bytes : high;
	}
	if (!savings->count)
		return summary;
	summary.known = true;
	summary.bytes = (int64_t)stats_median(values, savings->count);
	summary.available_bytes = (int64_t)stats_median(available, savings->count);
	summary.noise_bytes = (uint64_t)stats_median(noise, savings->count);
	if ((uint64_t)(high - low) > summary.noise_bytes)
		summary.noise_bytes = high - low;
	return summary;
}

static void finish(struct session *session, struct step *step, unsigned rounds,
		   const struct weighing *weighing)
{
	AUTO_MACHINE struct machine *machine = NULL;

	step->result = RESULT_DONE;
	step->rdma_freed = summarise(&weighing->rdma);
	step->freed =
		step->action == PARKED_FUNCTION ? summarise(&weighing->whole) : step->rdma_freed;
	/* The driver's own figure still grows for a moment after its probe. */
	meminfo_settle(session->host);
	machine = session_collect(session);
	measurement_begin(session, step, machine);
	step->measurement.queues = weighing->queues;
	if (step->action == PARKED_FUNCTION && weighing->whole.count < rounds)
		plan_add_line(session->plan, &step->differences,
			      "its rings were reset, so only %zu of the %u rounds count",
			      weighing->whole.count, rounds);
	if (step->measurement.conditions)
		measurement_keep(session->plan, step);
}

static void measure_step(struct session *session, struct step *step, unsigned rounds,
			 const struct fabric *fabric)
{
	struct weighing weighing = { .fabric = *fabric };
	struct strings differences = { 0 };
	char verb[48];
	struct plan *plan = session->plan;

	for (unsigned round = 1; round <= rounds && step->result == RESULT_PLANNED; round++) {
		if (session_interrupted()) {
			plan->error = "interrupted";
			break;
		}
		snprintf(verb, sizeof(verb), "round %u of %u: weighing", round, rounds);
		log_step(session, step, verb);
		run_round(session, step, &weighing);
		/* Each round compares with the one before it, so a loss shows only once. */
		array_for_each_pointer(difference, &step->differences)
			plan_add_line(plan, &differences, "%s", difference);
	}
	step->differences = differences;
	if (step->result == RESULT_PLANNED && !plan->error)
		finish(session, step, rounds, &weighing);
}

void measure_run(struct session *session, unsigned rounds)
{
	AUTO_MACHINE struct machine *machine = session_collect(session);
	struct plan *plan = session->plan;
	struct fabric fabric = { 0 };

	array_for_each(step, &plan->steps)
		guard_again(session, step, machine);
	if (!plan_can_run(plan) || !fabric_take_baseline(session, machine, &fabric))
		return;
	array_for_each(step, &plan->steps) {
		measure_step(session, step, rounds, &fabric);
		if (step->result != RESULT_DONE)
			break;
	}
	fabric_await_recovery(session, &fabric);
}
