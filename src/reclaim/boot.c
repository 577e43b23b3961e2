// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The unit's run: after a boot, and whenever a device comes back. */
#include "base/text.h"
#include "base/words.h"
#include "machine/model/policy.h"
#include "reclaim/link.h"
#include "reclaim/log.h"
#include "reclaim/park.h"
#include "reclaim/reclaim.h"
#include "reclaim/window.h"

enum {
	/* A device that keeps coming back must not hold the lock for ever. */
	MOST_PASSES = 4,
};

static bool is_switched_off(struct host *host)
{
	AUTO_FREE char *command_line = NULL;

	return host_read(host, &command_line, "/proc/cmdline") ||
	       has_word(command_line, "rdmacost=off");
}

static bool needs_parking(const struct session *session, const struct function *function,
			  const struct parking *entry)
{
	const struct parking *now = parkings_at(&session->state[STATE_JOURNAL], function->pci);

	if (function->parked || !function->driver || (now && now->phase == PHASE_RELEASED))
		return false;
	if (entry->action == PARKED_RDMA_ONLY)
		return function_rdma_aux(function);
	return entry->pci || function_has_hardware_rdma(function);
}

static bool has_step(const struct plan *plan, const char *name)
{
	array_for_each(step, &plan->steps)
		if (streq(step->name, name))
			return true;
	return false;
}

static void add_step(struct session *session, const struct machine *machine,
		     const struct function *function, const struct parking *entry, size_t matches)
{
	struct plan *plan = session->plan;
	struct step *step = plan_add_step(plan, function, entry->action);
	int64_t link_wait_ms = (int64_t)entry->link_wait_ms ?: DEFAULT_LINK_WAIT_MS;

	step->named = true;
	step->allowed = entry->allowed;
	guard_again(session, step, machine);
	if (entry->pci && matches > 1)
		step_refuse(plan, step, GUARD_AMBIGUOUS, "Restore them, and persist them again.",
			    "%zu functions match the entry that was made for %s", matches,
			    entry->pci);
	if (parkings_find(&session->state[STATE_ATTEMPTS], step->before))
		step_refuse(plan, step, GUARD_UNFINISHED,
			    "Park it by hand with --persist to try again, or restore it.",
			    "the last attempt to park it never finished");
	if (entry->pci && !streq(entry->pci, function->pci))
		plan_add_line(plan, &plan->notes, "%s was %s when it was persisted.", function->pci,
			      entry->pci);
	if (entry->action == PARKED_FUNCTION && link_wait_ms > session->link_wait_ms)
		session->link_wait_ms = link_wait_ms;
}

static void plan_entry(struct session *session, const struct machine *machine,
		       const struct parking *entry)
{
	struct plan *plan = session->plan;
	const struct parking *parked = parkings_find(&session->state[STATE_JOURNAL], entry);
	size_t matches = 0;

	array_for_each_pointer(function, &machine->functions)
		matches += parking_covers(entry, function);
	array_for_each_pointer(function, &machine->functions)
		if (parking_covers(entry, function) && needs_parking(session, function, entry) &&
		    !has_step(plan, function->name))
			add_step(session, machine, function, entry, matches);
	if (entry->pci && !matches && !parked)
		plan_add_line(plan, &plan->notes,
			      "Skipped the entry that was made for %s: no function matches it.",
			      entry->pci);
}

static bool is_down(const struct parking *function)
{
	array_for_each(netdev, &function->netdevs)
		if (!netdev->up)
			return true;
	return false;
}

static void raise_netdevs(struct session *session, struct step *step)
{
	struct error error;
	int err;

	if (!is_down(step->before) || strings_have(&step->allowed, evidence_name(EVIDENCE_CARRIER)))
		return;
	log_step(session, step, "looking for a cable on");
	err = journal_enter(session, step, PHASE_RAISED, &error);
	array_for_each(netdev, &step->before->netdevs) {
		if (err || netdev->up)
			continue;
		err = link_set_up(netdev->name, true);
		if (err)
			error_errno(&error, err, "cannot raise %s to look for a cable",
				    netdev->name);
	}
	if (err)
		step_fail(session, step, err, &error);
}

static void guard_and_lower(struct session *session)
{
	AUTO_MACHINE struct machine *machine = session_collect(session);

	array_for_each(step, &session->plan->steps) {
		struct parking *entry = parkings_at(&session->state[STATE_JOURNAL], step->pci);
		struct error error;
		int err;

		if (step->result == RESULT_PLANNED) {
			guard_step(session->plan, step, machine);
			window_guard(session, step);
		}
		if (!entry || entry->phase != PHASE_RAISED)
			continue;
		err = unpark_lower_netdevs(machine, entry, &error) ?:
			      journal_drop(session, entry, &error);
		if (err)
			step_fail(session, step, err, &error);
	}
}

/* A netdev that is down shows no cable, and a link takes a while to train. */
static void look_for_cables(struct session *session)
{
	if (!window_open(session))
		return;
	array_for_each(step, &session->plan->steps)
		if (step->result == RESULT_PLANNED && step->link_state)
			raise_netdevs(session, step);
	/* An mlx5 VF counts being raised as a rise of its carrier, so the window starts after that.
	 */
	if (plan_can_run(session->plan) && window_open(session)) {
		session_progress(session, "waiting %g s for a link",
				 (double)session->link_wait_ms / 1000);
		window_watch(session, session->link_wait_ms);
	}
	guard_and_lower(session);
}

/* The driver or udev may not have finished with the function yet. */
static bool was_unclear(const struct step *step)
{
	array_for_each(guard, &step->guards)
		if (!streq(guard->id, evidence_name(EVIDENCE_FUNCTION_UNKNOWN)) &&
		    !streq(guard->id, evidence_name(EVIDENCE_NETDEV_HIDDEN)) &&
		    !streq(guard->id, evidence_name(EVIDENCE_RDMA_USERS_UNKNOWN)) &&
		    !streq(guard->id, evidence_name(EVIDENCE_RDMA_HIDDEN)))
			return false;
	return step->result == RESULT_REFUSED;
}

static void forget_stale_steps(struct plan *plan, const struct machine *machine)
{
	size_t kept = 0;

	array_for_each(step, &plan->steps) {
		const struct function *function = machine_find(machine, step->name);
		bool came_back = function && step->result == RESULT_DONE && !function->parked;

		if (!came_back && !was_unclear(step))
			plan->steps.items[kept++] = *step;
	}
	plan->steps.count = kept;
}

/* Returns how many steps it added, at the end of the plan. */
static size_t plan_pass(struct session *session)
{
	AUTO_MACHINE struct machine *machine = session_collect(session);
	struct plan *plan = session->plan;
	size_t old_steps;

	forget_stale_steps(plan, machine);
	old_steps = plan->steps.count;
	array_for_each_pointer(entry, &session->state[STATE_PARKED])
		plan_entry(session, machine, entry);
	if (machine->policy->error)
		plan_refuse(plan, GUARD_POLICY, POLICY_ADVICE, "%s", machine->policy->error);
	return plan->steps.count - old_steps;
}

static bool plan_when_calm(struct session *session)
{
	size_t added = plan_pass(session);

	if (!added)
		return false;
	/* udev's renaming and the network manager get the first turn, and then we judge. */
	session->plan->steps.count -= added;
	window_watch(session, session->window_ms);
	plan_pass(session);
	return true;
}

void reclaim_at_boot(struct session *session)
{
	struct plan *plan = session->plan;

	if (is_switched_off(session->host)) {
		plan_add_line(
			plan, &plan->notes,
			"rdmacost=off is on the kernel command line, or that cannot be read.");
		return;
	}
	session->unattended = true;
	session->link_wait_ms = 0;
	if (!session_begin(session) || !session_check_storage(session))
		return;
	/* systemd drops a request to start a unit that is running, so look again before leaving. */
	for (int pass = 0; pass < MOST_PASSES && plan_when_calm(session); pass++) {
		if (!plan_can_run(plan))
			continue;
		look_for_cables(session);
		reclaim_run(session);
		if (plan->needs_person || plan->error || plan->fabric == FABRIC_LOST)
			return;
	}
}
