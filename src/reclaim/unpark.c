// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Restoring is not an inverse: a probe can fail, and what it makes is new. */
#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "reclaim/device.h"
#include "reclaim/link.h"
#include "reclaim/park.h"
#include "reclaim/settings.h"
#include "reclaim/sysfs.h"

enum {
	PROBE_ATTEMPTS = 3,
	PROBE_PAUSE_MS = 500,
	APPEAR_MS = 20000,
	/* udev cannot rename a netdev that is up, so give it time first. */
	RENAME_MS = 3000,
};

static int restore_override(struct session *session, const struct parking *entry,
			    struct error *error)
{
	const char *override;
	int err = device_override(session, entry->pci, &override, error);

	/* Any other value is someone else's choice. */
	if (err || !streq(override, PARKED_OVERRIDE))
		return err;
	return park_write_attribute(session, entry->override ?: "\n", error,
				    PCI_DEVICE "/driver_override", entry->pci);
}

static int probe_once(struct session *session, const struct parking *entry, const char *aux,
		      struct error *error)
{
	const char *driver;
	int err, unread;

	if (aux)
		err = park_write_attribute(session, aux, error, "/sys/bus/auxiliary/drivers_probe");
	else if (!entry->driver)
		err = park_write_attribute(session, entry->pci, error,
					   "/sys/bus/pci/drivers_probe");
	else
		err = park_write_attribute(session, entry->pci, error,
					   "/sys/bus/pci/drivers/%s/bind", entry->driver);
	if (err == ERR_STUCK)
		return err;
	unread = device_driver(session, entry->pci, aux, &driver, error);
	if (unread || driver)
		return unread;
	if (err == -ENOENT && !aux && entry->driver)
		return error_set(error, err, "the driver %s is not loaded: load it and try again",
				 entry->driver);
	return err   ?:
		       error_set(error, -ENODEV,
				 "no driver took %s: see dmesg, and whether its module is loaded",
				 aux ?: entry->pci);
}

static int probe(struct session *session, const struct parking *entry, const char *aux,
		 struct error *error)
{
	const char *driver;
	int err = device_driver(session, entry->pci, aux, &driver, error);

	if (err || driver)
		return err;
	for (int attempt = 1;; attempt++) {
		err = probe_once(session, entry, aux, error);
		if (!err || err == ERR_STUCK || attempt == PROBE_ATTEMPTS)
			return err;
		sleep_ms(PROBE_PAUSE_MS);
	}
}

static bool has_devices(struct session *session, const struct parking *entry, bool by_name)
{
	AUTO_LISTING struct listing netdevs = { 0 };
	AUTO_LISTING struct listing rdma = { 0 };
	bool named = true;

	if (device_list(session, entry->pci, "net", &netdevs, NULL) ||
	    device_list(session, entry->pci, "infiniband", &rdma, NULL))
		return false;
	array_for_each(netdev, &entry->netdevs)
		named &= listing_has(&netdevs, netdev->name);
	array_for_each_pointer(name, &rdma)
		named &= strings_have(&entry->rdma_names, name);
	return netdevs.count >= entry->netdevs.count && (rdma.count || !entry->rdma_names.count) &&
	       (named || !by_name);
}

static void await_devices(struct session *session, const struct parking *entry, bool by_name,
			  int64_t milliseconds)
{
	int64_t deadline = monotonic_ms() + milliseconds;

	while (!has_devices(session, entry, by_name) && monotonic_ms() < deadline)
		sleep_ms(100);
}

int unpark_lower_netdevs(const struct machine *machine, const struct parking *entry,
			 struct error *error)
{
	const struct function *function = machine_find(machine, entry->pci);

	if (machine->system.use_unseen &&
	    (!function || function->netdevs.count != entry->netdevs.count))
		return error_set(error, -EIO, "cannot see its netdevs: %s",
				 machine->system.use_unseen);
	if (!function || function->netdevs.count != entry->netdevs.count)
		return 0;
	for (size_t i = 0; i < entry->netdevs.count; i++) {
		const struct netdev *netdev = function->netdevs.items[i];
		int err;

		if (entry->netdevs.items[i].up || netdev->addresses.count || netdev->route_count ||
		    netdev->master || netdev->uppers.count || netdev->foreign_uppers.count)
			continue;
		err = netdev->addresses_known ? link_set_up(netdev->name, false) : -EIO;
		if (err)
			return error_errno(error, err, "cannot set %s down again", netdev->name);
	}
	return 0;
}

/* i40e opens irdma after the bind has returned, and if that fails only a new bind tries again. */
static int await_rdma_device(struct session *session, const struct parking *entry, const char *aux,
			     struct error *error)
{
	int64_t deadline = monotonic_ms() + session->timeout_ms;

	for (;;) {
		AUTO_LISTING struct listing names = { 0 };
		int err = device_list(session, entry->pci, "infiniband", &names, error);

		/* The folder is there, if empty, for a device in another namespace too. */
		if (err || names.storage)
			return err;
		if (monotonic_ms() >= deadline)
			break;
		sleep_ms(100);
	}
	error_set(error, -ENODEV,
		  "%s was bound, but opened no RDMA device in %g s: see dmesg, and try again", aux,
		  (double)session->timeout_ms / 1000);
	return park_unbind(session, entry, PARKED_RDMA_ONLY, error) ?: -ENODEV;
}

static int bind_rdma(struct session *session, const struct parking *entry, struct error *error)
{
	struct strings auxes;
	int err = device_auxes(session, entry, false, &auxes, error);

	array_for_each_pointer(aux, &auxes)
		err = err ?: probe(session, entry, aux, error);
	err = err ?: device_auxes(session, entry, true, &auxes, error);
	if (err || !auxes.count || !entry->rdma_names.count)
		return err;
	return await_rdma_device(session, entry, auxes.items[0], error);
}

enum away {
	AWAY_NOTHING,
	AWAY_RDMA_PART, /* measure takes that first, and may have stopped there */
	AWAY_ALL,
};

/* What is yet to come back. What stayed or came back by itself may be in use, and is left alone. */
static int find_away(struct session *session, const struct parking *entry, enum away *away,
		     struct error *error)
{
	bool whole = entry->action == PARKED_FUNCTION;
	struct strings unbound = { 0 };
	const char *driver = NULL;
	int err = whole ? device_driver(session, entry->pci, NULL, &driver, error) : 0;

	if (!whole || (driver && entry->phase == PHASE_PARKING && entry->rdma_names.count))
		err = device_auxes(session, entry, false, &unbound, error);
	if (entry->phase == PHASE_RESTORING || entry->phase == PHASE_STUCK ||
	    (whole ? !driver : unbound.count))
		*away = AWAY_ALL;
	else
		*away = unbound.count ? AWAY_RDMA_PART : AWAY_NOTHING;
	return err;
}

static int rebind(struct session *session, struct parking *entry, struct error *error)
{
	const char *driver;
	enum away away;
	int err = find_away(session, entry, &away, error), failure;

	if (err)
		return err;
	/* A full disk must not keep a NIC away: the entry that is there leads back here anyway. */
	if (away == AWAY_ALL)
		journal_mark(session, entry, PHASE_RESTORING, NULL);
	if (entry->action == PARKED_FUNCTION)
		err = restore_override(session, entry, error) ?: probe(session, entry, NULL, error);
	err = err ?: device_driver(session, entry->pci, NULL, &driver, error);
	if (err || !streq(driver, entry->driver))
		return err;
	err = bind_rdma(session, entry, error);
	if (err == ERR_STUCK)
		return err;
	if (!err) {
		await_devices(session, entry, false, APPEAR_MS);
		await_devices(session, entry, true, RENAME_MS);
	}
	if (away == AWAY_NOTHING)
		return err;
	if (!err)
		settings_rename(session, entry);
	/* Ethernet comes back even where RDMA does not. */
	failure = settings_apply(session, entry, away == AWAY_RDMA_PART, err ? NULL : error);
	return err ?: failure;
}

int unpark_withdraw(struct session *session, const struct step *step, struct error *error)
{
	const struct parking *entry = step->before;
	int err = entry->action == PARKED_FUNCTION ? restore_override(session, entry, error) : 0;

	if (!err)
		journal_leave(session, step);
	return err ?: journal_drop(session, entry, error);
}

/* Our own bind starts the boot unit, which must not park the function again. */
static bool boot_unit_wants(const struct session *session, const struct parking *entry)
{
	array_for_each_pointer(rule, &session->state[STATE_PARKED])
		if (!rule->pci || parking_same(rule, entry))
			return true;
	return false;
}

/* The function is back, and an entry that stays only makes the next restore look again. */
static void forget(struct session *session, struct step *step, const struct parking *entry)
{
	struct error error;

	if (journal_drop(session, entry, &error))
		plan_add_line(
			session->plan, &step->notes,
			"The journal still has it (%s). Restore it again once that is mended.",
			error.text);
}

static int unraise(struct session *session, const struct parking *entry, struct error *error)
{
	AUTO_MACHINE struct machine *machine = session_collect(session);

	return unpark_lower_netdevs(machine, entry, error) ?: journal_drop(session, entry, error);
}

int unpark_step(struct session *session, struct step *step, struct parking *entry,
		struct error *error)
{
	bool present;
	int err = device_is_present(session, entry, &present, error);

	if (err)
		return err;
	if (!present) {
		plan_add_line(session->plan, &step->differences, "it is no longer at this address");
		return journal_drop(session, entry, error);
	}
	if (entry->phase == PHASE_RAISED)
		return unraise(session, entry, error);
	err = rebind(session, entry, error);
	if (err)
		return err;
	if (entry->driver)
		settings_compare(session, step, entry);
	else
		plan_add_line(session->plan, &step->notes,
			      "The journal had lost it, and with it its netdevs' settings.");
	if (boot_unit_wants(session, entry))
		return journal_mark(session, entry, PHASE_RELEASED, error);
	forget(session, step, entry);
	return 0;
}
