// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/reclaim.h"

#include <time.h>

#include "base/text.h"
#include "machine/collect/collect.h"
#include "reclaim/fabric.h"
#include "reclaim/last_look.h"
#include "reclaim/log.h"
#include "reclaim/park.h"
#include "reclaim/persist.h"
#include "reclaim/settle.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"
#include "reclaim/window.h"

struct queue {
	struct step **items;
	size_t count;
};

static const char *first_rdma_name(const struct step *step)
{
	return step->before->rdma_names.count ? step->before->rdma_names.items[0] : "";
}

int step_compare_rdma_names(const void *a, const void *b)
{
	const struct step *left = *(struct step *const *)a, *right = *(struct step *const *)b;
	const char *names[] = { first_rdma_name(left), first_rdma_name(right) };

	return compare_names(&names[0], &names[1]) ?: strcmp(left->name, right->name);
}

bool guard_again(struct session *session, struct step *step, const struct machine *machine)
{
	struct parking *entry = parkings_at(&session->state[STATE_JOURNAL], step->pci);
	struct plan *plan = session->plan;

	guard_step(plan, step, machine);
	window_guard(session, step);
	if (entry && entry->phase != PHASE_PARKED && entry->phase != PHASE_RELEASED)
		step_refuse(plan, step, GUARD_UNFINISHED,
			    arena_printf(&plan->arena, "First: rdmacost restore %s", step->pci),
			    "an earlier run did not finish with it");
	else if (entry && step->already_parked)
		step->before = entry;
	return step->result == RESULT_PLANNED;
}

void measurement_begin(struct session *session, struct step *step, const struct machine *machine)
{
	const struct function *function = machine_find(machine, step->name);
	struct arena *arena = &session->plan->arena;

	if (!function)
		return;
	step->measurement.pci = step->pci;
	step->measurement.conditions = measurement_conditions(arena, &machine->system, function);
	if (step->action == PARKED_FUNCTION)
		step->measurement.queues = collect_function_queues(session->host, arena, function);
	step->measurement.live_bytes = memory_live_bytes(&function->memory);
	step->measurement.live_bytes.note = NULL;
}

static struct fact unless_noise(const struct saving *saving)
{
	if (!saving->known || saving->bytes < 0 || saving_is_noise(saving))
		return fact_unknown(NULL);
	return fact_known(saving->bytes, NULL);
}

void measurement_keep(struct plan *plan, struct step *step)
{
	struct measurement *measurement = &step->measurement;
	struct error error;

	if (step->action == PARKED_FUNCTION)
		measurement->bytes = unless_noise(&step->freed);
	measurement->rdma_bytes =
		unless_noise(step->action == PARKED_FUNCTION ? &step->rdma_freed : &step->freed);
	measurement->noise_bytes = fact_known(step->freed.noise_bytes, NULL);
	if ((measurement->bytes.known || measurement->rdma_bytes.known) &&
	    measurement_save(measurement, &error))
		plan_add_line(plan, &step->notes, "The measurement was not kept: %s", error.text);
}

/* A crash between these two calls leaves a mark that makes the next boot skip the function. */
static int mark_attempt(struct session *session, struct step *step, bool begun, struct error *error)
{
	struct parkings *attempts = &session->state[STATE_ATTEMPTS];
	struct parking *old = parkings_find(attempts, step->before);

	if (begun ? !session->unattended : !old)
		return 0;
	parkings_remove(attempts, old);
	if (begun)
		*array_push(&session->plan->arena, attempts) = step->before;
	return state_save("", STATE_ATTEMPTS, attempts, error);
}

static int park(struct session *session, struct step *step, const struct level *before,
		struct error *error)
{
	struct machine *machine = NULL;
	struct level after;
	int err = mark_attempt(session, step, true, error) ?:
			  journal_enter(session, step, PHASE_PARKING, error);

	err = err ?: park_claim(session, step->before, error);
	err = err ?: last_look_unbind(session, step, step->action, &machine, error);
	machine_free(machine);
	if (!err && step->result == RESULT_REFUSED)
		return unpark_withdraw(session, step, error) ?:
			       mark_attempt(session, step, false, error);
	if (err)
		return err;
	step->before->since = fact_known(time(NULL), NULL);
	step->before->saved = step->predicted.bytes;
	step->before->saved_by = step->predicted.method;
	err = journal_mark(session, step->before, PHASE_PARKED, error);
	if (err)
		return err;
	after = meminfo_settle(session->host);
	step->freed = saving_between(before, &after);
	step->result = RESULT_DONE;
	if (!unless_noise(&step->freed).known)
		return 0;
	step->before->saved = unless_noise(&step->freed);
	step->before->saved_by = METHOD_MEASURED;
	if (step->before->saved.value > step->before->bytes)
		step->before->bytes = step->before->saved.value;
	/* If this fails, a restore and the report only know the prediction. */
	journal_mark(session, step->before, PHASE_PARKED, NULL);
	return 0;
}

/* Returns whether the run may go on. */
static bool take_step(struct session *session, struct step *step, const struct fabric *fabric)
{
	struct level before = meminfo_settle(session->host);
	AUTO_MACHINE struct machine *machine = session_collect(session);
	struct plan *plan = session->plan;
	struct error error;
	int err;

	if (!guard_again(session, step, machine))
		return !plan->all_or_nothing;
	if (session_interrupted())
		return false;
	if (step->already_parked) {
		step->result = RESULT_DONE;
		return true;
	}
	measurement_begin(session, step, machine);
	log_step(session, step, "parking");
	err = park(session, step, &before, &error);
	if (err)
		step_fail(session, step, err, &error);
	else if (step->result == RESULT_REFUSED)
		return !plan->all_or_nothing;
	return !err && fabric_check(session, fabric) && !session_interrupted();
}

static void roll_back_step(struct session *session, struct step *step)
{
	struct parking *entry = parkings_at(&session->state[STATE_JOURNAL], step->pci);
	struct error error;
	int err;

	if (entry != step->before || step->already_parked)
		return;
	log_step(session, step, "rolling back");
	err = unpark_step(session, step, entry, &error);
	if (err) {
		step_fail(session, step, err, &error);
		session->plan->needs_person = true;
	} else if (step->result == RESULT_DONE) {
		step->result = RESULT_ROLLED_BACK;
		step->freed.known = false;
	}
}

static void roll_back(struct session *session, const struct queue *queue,
		      const struct fabric *fabric)
{
	array_for_each_pointer(step, queue)
		if (!plan_count(session->plan, RESULT_STUCK))
			roll_back_step(session, step);
	fabric_await_recovery(session, fabric);
}

static bool persist(struct session *session)
{
	struct parkings *entries = &session->state[STATE_PARKED];
	struct plan *plan = session->plan;
	struct error error;

	if (!plan->persistent || !plan_count(plan, RESULT_DONE))
		return true;
	persist_add_steps(plan, RESULT_DONE, session->link_wait_ms, entries);
	if (persist_write(plan, "", entries, &error))
		plan->error = arena_strdup(&plan->arena, error.text);
	return !plan->error;
}

static bool prepare(struct session *session, struct queue *queue, struct fabric *fabric)
{
	AUTO_MACHINE struct machine *machine = session_collect(session);
	struct plan *plan = session->plan;

	array_for_each(step, &plan->steps) {
		if (step->result != RESULT_PLANNED || !guard_again(session, step, machine))
			continue;
		if (step->already_parked)
			step->result = RESULT_DONE;
		else
			*array_push(&plan->arena, queue) = step;
	}
	array_sort(queue, step_compare_rdma_names);
	return !plan_is_refused(plan) &&
	       (!queue->count || fabric_take_baseline(session, machine, fabric));
}

void reclaim_run(struct session *session)
{
	struct plan *plan = session->plan;
	struct fabric fabric = { 0 };
	struct queue queue = { 0 };
	bool good = true;

	if (!prepare(session, &queue, &fabric))
		return;
	/* Highest name first, so that a rollback in reverse gives each its old name. */
	for (size_t left = queue.count; good && left; left--)
		good = take_step(session, queue.items[left - 1], &fabric);
	if (!good && session_interrupted())
		plan->error = "interrupted";
	if (!good || !persist(session))
		roll_back(session, &queue, &fabric);

	array_for_each(step, &plan->steps) {
		if (step->result == RESULT_DONE && !step->already_parked)
			measurement_keep(plan, step);
		if (step->result != RESULT_STUCK && step->result != RESULT_REFUSED)
			mark_attempt(session, step, false, NULL);
	}
	/* All that was agreed to has been refused since. */
	if (!session->unattended && plan_count(plan, RESULT_REFUSED) == plan->steps.count)
		plan->all_or_nothing = true;
}
