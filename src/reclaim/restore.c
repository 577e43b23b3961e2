// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <strings.h>

#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collect.h"
#include "reclaim/device.h"
#include "reclaim/log.h"
#include "reclaim/park.h"
#include "reclaim/persist.h"
#include "reclaim/reclaim.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"

/* A parked function has lost its names, but the operator may remember them. */
static bool is_called(const struct parking *entry, const char *device)
{
	if (!entry->pci)
		return false;
	if (!strcasecmp(entry->pci, device) || strings_have(&entry->rdma_names, device) ||
	    (starts_with(entry->pci, "0000:") && !strcasecmp(entry->pci + strlen("0000:"), device)))
		return true;
	array_for_each(netdev, &entry->netdevs)
		if (streq(netdev->name, device))
			return true;
	return false;
}

/* One that was found by its override alone is known only by its address. */
static bool is_entry_of(const struct parking *entry, const struct step *step)
{
	return step->before->driver ? parking_same(entry, step->before) :
				      streq(entry->pci, step->pci);
}

/* An entry of the persistent list adds nothing to one of the journal for the same function. */
static void add_step(struct plan *plan, struct parking *entry)
{
	array_for_each(step, &plan->steps)
		if (step->before == entry ||
		    (entry->phase == PHASE_NONE && is_entry_of(entry, step)))
			return;
	*array_push(&plan->arena, &plan->steps) = (struct step){
		.name = entry->pci,
		.pci = entry->pci,
		.action = entry->action,
		.before = entry,
	};
}

static struct parking *find_entry(const struct session *session, const struct machine *machine,
				  const char *device)
{
	const struct parkings *journal = &session->state[STATE_JOURNAL];
	const struct function *function = machine_find(machine, device);

	/* A name that is in use again means its present owner. */
	array_for_each_pointer(entry, journal)
		if (function ? streq(entry->pci, function->pci) : is_called(entry, device))
			return entry;
	array_for_each_pointer(entry, &session->state[STATE_PARKED])
		if (entry->pci && function && parking_covers(entry, function))
			return entry;
	array_for_each_pointer(entry, &session->state[STATE_PARKED])
		if (is_called(entry, device))
			return entry;
	return NULL;
}

/* If the journal is lost, the override still shows what was parked whole. */
static struct parkings find_orphans(struct session *session)
{
	struct plan *plan = session->plan;
	struct strings addresses = { 0 };
	struct parkings orphans = { 0 };
	struct error error;

	if (device_find_parked(session, &addresses, &error))
		plan->error = arena_strdup(&plan->arena, error.text);
	array_for_each_pointer(pci, &addresses) {
		struct parking *entry;

		if (parkings_at(&session->state[STATE_JOURNAL], pci))
			continue;
		entry = arena_new(&plan->arena, struct parking);
		*entry = (struct parking){ PARKED_FUNCTION, PHASE_PARKED, pci };
		*array_push(&plan->arena, &orphans) = entry;
	}
	return orphans;
}

static int plan_devices(struct session *session, char *const *devices, int count,
			struct error *error)
{
	AUTO_MACHINE struct machine *machine = collect(session->host);
	struct parkings orphans = find_orphans(session);
	struct plan *plan = session->plan;

	for (int i = 0; i < count; i++) {
		struct parking *entry = find_entry(session, machine, devices[i]);

		array_for_each_pointer(orphan, &orphans)
			if (is_called(orphan, devices[i]))
				entry = orphan;
		if (entry)
			add_step(plan, entry);
		else if (machine_find(machine, devices[i]))
			plan_add_line(plan, &plan->notes, "%s is not parked.", devices[i]);
		else
			return error_set(error, -ENOENT, "no device, parked or not, is called '%s'",
					 devices[i]);
	}
	return 0;
}

static void plan_all(struct session *session)
{
	struct parkings orphans = find_orphans(session);

	array_for_each_pointer(entry, &session->state[STATE_JOURNAL])
		if (entry->phase != PHASE_RELEASED)
			add_step(session->plan, entry);
	array_for_each_pointer(entry, &orphans)
		add_step(session->plan, entry);
	array_for_each_pointer(entry, &session->state[STATE_PARKED])
		if (entry->pci)
			add_step(session->plan, entry);
}

/* Before anything is bound, or the boot unit would park it again. */
static int unpersist(struct session *session, bool all, struct error *error)
{
	struct parkings *entries = &session->state[STATE_PARKED];
	struct parkings *attempts = &session->state[STATE_ATTEMPTS];
	struct plan *plan = session->plan;
	size_t count = entries->count;

	array_for_each(step, &plan->steps) {
		for (size_t left = entries->count; left; left--)
			if (is_entry_of(entries->items[left - 1], step))
				parkings_remove(entries, entries->items[left - 1]);
		parkings_remove(attempts, parkings_find(attempts, step->before));
	}
	if (all)
		entries->count = attempts->count = 0;
	array_for_each_pointer(entry, entries)
		if (!entry->pci)
			plan_add_line(
				plan, &plan->notes,
				"The rule for all functions of %s applies again after a reboot. "
				"`rdmacost restore --all` removes it.",
				entry->driver);
	if (!all && count == entries->count)
		return 0;
	return persist_write(plan, "", entries, error) ?:
		       state_save("", STATE_ATTEMPTS, attempts, error);
}

static void restore_step(struct session *session, struct step *step)
{
	struct error error;
	int err = 0;

	if (step->before->phase == PHASE_NONE || step->before->phase == PHASE_RELEASED) {
		plan_add_line(session->plan, &step->notes, "It was not parked just now.");
	} else {
		log_step(session, step, "restoring");
		err = unpark_step(session, step, step->before, &error);
	}
	if (err)
		step_fail(session, step, err, &error);
	else
		step->result = RESULT_DONE;
}

static int compare_addresses(const void *a, const void *b)
{
	return strcmp(((const struct step *)a)->name, ((const struct step *)b)->name);
}

static void restore_steps(struct session *session)
{
	struct plan *plan = session->plan;
	ARRAY(struct step *) queue = { 0 };

	array_sort(&plan->steps, compare_addresses);
	array_for_each(step, &plan->steps)
		*array_push(&plan->arena, &queue) = step;
	array_sort(&queue, step_compare_rdma_names);
	array_for_each_pointer(step, &queue)
		if (!plan->needs_person)
			restore_step(session, step);
}

static void drop_released(struct session *session)
{
	struct parkings *journal = &session->state[STATE_JOURNAL];

	for (size_t left = journal->count; left; left--)
		if (journal->items[left - 1]->phase == PHASE_RELEASED)
			journal_drop(session, journal->items[left - 1], NULL);
}

static void show_stuck(struct session *session)
{
	array_for_each_pointer(entry, &session->state[STATE_JOURNAL])
		if (entry->phase == PHASE_STUCK)
			add_step(session->plan, entry);
	array_for_each(step, &session->plan->steps)
		step->result = RESULT_STUCK;
}

int restore_run(struct session *session, char *const *devices, int count, struct strings allowed,
		struct error *error)
{
	struct parkings *state = session->state;
	struct plan *plan = session->plan;
	int err;

	if (!(session->dry_run ? session_read_journal(session) : session_begin(session))) {
		show_stuck(session);
		return 0;
	}
	/* --all removes both lists, so it need not be able to read them. */
	state_load(&plan->arena, "", STATE_ATTEMPTS, &state[STATE_ATTEMPTS], NULL);
	if (state_load(&plan->arena, "", STATE_PARKED, &state[STATE_PARKED], error) && count) {
		plan_refuse(plan, GUARD_STATE_DIRECTORY, "Repair the file, or restore --all.", "%s",
			    error->text);
		return 0;
	}
	err = count ? plan_devices(session, devices, count, error) : 0;
	if (err)
		return err;
	if (!count)
		plan_all(session);
	array_for_each(step, &plan->steps)
		step->allowed = allowed;
	if (!guard_room(session) || session->dry_run)
		return 0;
	/* On a read-only /etc the functions still come back, and the journal holds the unit off. */
	if (unpersist(session, !count, error)) {
		plan->error = arena_strdup(&plan->arena, error->text);
		state_load(&plan->arena, "", STATE_PARKED, &state[STATE_PARKED], NULL);
	}
	restore_steps(session);
	if (!state[STATE_PARKED].count)
		drop_released(session);
	return 0;
}
