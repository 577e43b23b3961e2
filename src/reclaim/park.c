// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/park.h"

#include "base/text.h"
#include "reclaim/settings.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"

int journal_mark(struct session *session, struct parking *entry, enum phase phase,
		 struct error *error)
{
	entry->phase = phase;
	return ledger_save("", LEDGER_JOURNAL, &session->ledgers[LEDGER_JOURNAL], error);
}

int journal_drop(struct session *session, const struct parking *entry, struct error *error)
{
	parkings_remove(&session->ledgers[LEDGER_JOURNAL], entry);
	return ledger_save("", LEDGER_JOURNAL, &session->ledgers[LEDGER_JOURNAL], error);
}

int read_override(struct session *session, const char *pci, const char **override,
		  struct error *error)
{
	AUTO_FREE char *text = NULL;
	int err = host_read(session->host, &text, PCI_DEVICE "/driver_override", pci);

	if (err)
		return error_errno(error, err, "cannot read the driver_override of %s", pci);
	*override =
		*text && !streq(text, "(null)") ? arena_strdup(&session->plan->arena, text) : NULL;
	return 0;
}

int journal_enter(struct session *session, struct step *step, enum phase phase, struct error *error)
{
	struct parkings *journal = &session->ledgers[LEDGER_JOURNAL];
	struct parking *entry = step->before;
	int err;

	if (!is_driver_name(entry->driver) || (entry->aux_stem && !is_driver_name(entry->aux_stem)))
		return error_set(error, -EINVAL, "the journal cannot hold its driver's name");
	err = settings_save(session, entry, error);
	if (err)
		return err;
	entry->allowed = step->allowed;
	entry->bytes = step->predicted.bytes.value;
	entry->link_wait_ms = session->unattended ? session->link_wait_ms : 0;
	parkings_remove(journal, parkings_at(journal, entry->pci));
	*array_push(&session->plan->arena, journal) = entry;
	err = journal_mark(session, entry, phase, error);
	if (err)
		parkings_remove(journal, entry);
	return err;
}

const char *bound_driver(struct session *session, const char *pci, const char *aux)
{
	AUTO_FREE char *target = NULL;

	if (host_link(session->host, &target, PCI_DEVICE "%s%s/driver", pci, aux ? "/" : "",
		      aux ?: ""))
		return NULL;
	return arena_strdup(&session->plan->arena, last_component(target));
}

const char *find_aux(struct session *session, const struct parking *entry)
{
	AUTO_LISTING struct listing children = { 0 };

	if (entry->aux_stem)
		host_list(session->host, &children, PCI_DEVICE, entry->pci);
	array_for_each_pointer(child, &children)
		if (aux_has_stem(child, entry->aux_stem))
			return arena_strdup(&session->plan->arena, child);
	return NULL;
}

int write_attribute(struct session *session, const char *text, struct error *error,
		    const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return sysfs_write(path, text, session->timeout_ms, error);
}

int unbind(struct session *session, const struct parking *entry, enum parked part,
	   struct error *error)
{
	const char *pci = entry->pci, *aux = NULL;
	int err;

	if (part == PARKED_RDMA_ONLY) {
		aux = find_aux(session, entry);
		if (!aux)
			return error_set(error, -ENODEV, "its RDMA auxiliary device has gone");
		err = write_attribute(session, aux, error, PCI_DEVICE "/%s/driver/unbind", pci,
				      aux);
	} else {
		/* No driver has this name, so reloading the module does not bring it back. */
		err = write_attribute(session, PARKED_OVERRIDE, error,
				      PCI_DEVICE "/driver_override", pci);
		if (!err)
			err = write_attribute(session, pci, error, PCI_DEVICE "/driver/unbind",
					      pci);
	}
	if (!err && bound_driver(session, pci, aux))
		return error_set(error, -EBUSY, "%s was bound again at once", aux ?: pci);
	return err;
}

void step_fail(struct session *session, struct step *step, int err, const struct error *error)
{
	struct parking *entry = parkings_at(&session->ledgers[LEDGER_JOURNAL], step->pci);
	struct plan *plan = session->plan;

	step->error = arena_strdup(&plan->arena, error->text);
	step->result = err == ERR_STUCK ? RESULT_STUCK : RESULT_FAILED;
	if (err != ERR_STUCK)
		return;
	plan->needs_person = true;
	plan_say(plan, &step->notes,
		 "Nothing is retried or rolled back, since that would wait for the same lock. %s",
		 STUCK_ADVICE);
	/* If this fails, the journal still has it as unfinished. */
	if (entry)
		journal_mark(session, entry, PHASE_STUCK, NULL);
}
