// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/park.h"

#include "base/text.h"
#include "reclaim/device.h"
#include "reclaim/settings.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"

int journal_mark(struct session *session, struct parking *entry, enum phase phase,
		 struct error *error)
{
	entry->phase = phase;
	return state_save("", STATE_JOURNAL, &session->state[STATE_JOURNAL], error);
}

int journal_drop(struct session *session, const struct parking *entry, struct error *error)
{
	parkings_remove(&session->state[STATE_JOURNAL], entry);
	return state_save("", STATE_JOURNAL, &session->state[STATE_JOURNAL], error);
}

void journal_leave(struct session *session, const struct step *step)
{
	struct parkings *journal = &session->state[STATE_JOURNAL];

	parkings_remove(journal, step->before);
	/* It may be what holds the boot unit off. */
	if (step->displaced)
		*array_push(&session->plan->arena, journal) = step->displaced;
}

int journal_enter(struct session *session, struct step *step, enum phase phase, struct error *error)
{
	struct parkings *journal = &session->state[STATE_JOURNAL];
	struct parking *entry = step->before;
	int err;

	if (!is_driver_name(entry->driver) || !are_driver_names(&entry->aux_stems))
		return error_set(error, -EINVAL, "the journal cannot hold its driver's name");
	err = settings_save(session, entry, error);
	if (err)
		return err;
	entry->allowed = step->allowed;
	entry->bytes = step->predicted.bytes.value;
	entry->link_wait_ms = session->unattended ? session->link_wait_ms : 0;
	step->displaced = parkings_at(journal, entry->pci);
	parkings_remove(journal, step->displaced);
	*array_push(&session->plan->arena, journal) = entry;
	err = journal_mark(session, entry, phase, error);
	if (err)
		journal_leave(session, step);
	return err;
}

int park_write_attribute(struct session *session, const char *text, struct error *error,
			 const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return sysfs_write(path, text, session->timeout_ms, error);
}

int park_claim(struct session *session, const struct parking *entry, struct error *error)
{
	if (entry->action != PARKED_FUNCTION)
		return 0;
	/* No driver has this name, so reloading the module does not bring it back. */
	return park_write_attribute(session, PARKED_OVERRIDE, error, PCI_DEVICE "/driver_override",
				    entry->pci);
}

static int unbind_device(struct session *session, const char *pci, const char *aux,
			 struct error *error)
{
	const char *driver;
	int err = park_write_attribute(session, aux ?: pci, error, PCI_DEVICE "%s%s/driver/unbind",
				       pci, aux ? "/" : "", aux ?: "");

	err = err ?: device_driver(session, pci, aux, &driver, error);
	if (!err && driver)
		return error_set(error, -EBUSY, "%s was bound again at once", aux ?: pci);
	return err;
}

int park_unbind(struct session *session, const struct parking *entry, enum parked part,
		struct error *error)
{
	struct strings auxes;
	int err;

	if (part == PARKED_FUNCTION)
		return unbind_device(session, entry->pci, NULL, error);
	err = device_auxes(session, entry, true, &auxes, error);
	if (!err && !auxes.count)
		return error_set(error, -ENODEV, "its RDMA auxiliary device has gone");
	/* One may take others along, as idpf's first does. */
	for (size_t left = auxes.count; !err && auxes.count && left; left--)
		err = unbind_device(session, entry->pci, auxes.items[0], error) ?:
			      device_auxes(session, entry, true, &auxes, error);
	return err;
}

void step_fail(struct session *session, struct step *step, int err, const struct error *error)
{
	struct parking *entry = parkings_at(&session->state[STATE_JOURNAL], step->pci);
	struct plan *plan = session->plan;

	step->error = arena_strdup(&plan->arena, error->text);
	step->result = err == ERR_STUCK ? RESULT_STUCK : RESULT_FAILED;
	if (err != ERR_STUCK)
		return;
	plan->needs_person = true;
	plan_add_line(
		plan, &step->notes,
		"Nothing is retried or rolled back, since that would wait for the same lock. %s",
		STUCK_ADVICE);
	/* If this fails, the journal still has it as unfinished. */
	if (entry)
		journal_mark(session, entry, PHASE_STUCK, NULL);
}
