// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Restoring is not an inverse: a probe can fail, and what it makes is new. */
#include "base/clock.h"
#include "base/text.h"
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

static bool is_present(struct session *session, const struct parking *entry)
{
	uint64_t vendor, device;

	return !host_read_hex(session->host, &vendor, PCI_DEVICE "/vendor", entry->pci) &&
	       !host_read_hex(session->host, &device, PCI_DEVICE "/device", entry->pci) &&
	       vendor == entry->vendor_id && device == entry->device_id;
}

static int restore_override(struct session *session, const struct parking *entry,
			    struct error *error)
{
	const char *override;
	int err = read_override(session, entry->pci, &override, error);

	/* Any other value is someone else's choice. */
	if (err || !streq(override, PARKED_OVERRIDE))
		return err;
	return write_attribute(session, entry->override ?: "\n", error,
			       PCI_DEVICE "/driver_override", entry->pci);
}

static int probe_once(struct session *session, const struct parking *entry, const char *aux,
		      struct error *error)
{
	int err;

	if (aux)
		err = write_attribute(session, aux, error, "/sys/bus/auxiliary/drivers_probe");
	else if (!entry->driver)
		err = write_attribute(session, entry->pci, error, "/sys/bus/pci/drivers_probe");
	else
		err = write_attribute(session, entry->pci, error, "/sys/bus/pci/drivers/%s/bind",
				      entry->driver);
	if (err == ERR_STUCK)
		return err;
	if (bound_driver(session, entry->pci, aux))
		return 0;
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
	if (bound_driver(session, entry->pci, aux))
		return 0;
	for (int attempt = 1;; attempt++) {
		int err = probe_once(session, entry, aux, error);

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

	host_list(session->host, &netdevs, PCI_DEVICE "/net", entry->pci);
	host_list(session->host, &rdma, PCI_DEVICE "/infiniband", entry->pci);
	array_for_each(netdev, &entry->netdevs)
		named &= listing_has(&netdevs, netdev->name);
	array_for_each_pointer(name, &rdma)
		named &= is_one_of(name, entry->rdma_names);
	return netdevs.count >= entry->netdevs.count && (rdma.count || !entry->rdma_names) &&
	       (named || !by_name);
}

static void await_devices(struct session *session, const struct parking *entry, bool by_name,
			  int64_t milliseconds)
{
	int64_t deadline = monotonic_ms() + milliseconds;

	while (!has_devices(session, entry, by_name) && monotonic_ms() < deadline)
		sleep_ms(100);
}

void lower_netdevs(const struct machine *machine, const struct parking *entry)
{
	const struct function *function = machine_find(machine, entry->pci);

	if (!function || function->netdevs.count != entry->netdevs.count)
		return;
	for (size_t i = 0; i < entry->netdevs.count; i++) {
		const struct netdev *netdev = function->netdevs.items[i];
		bool unused = netdev->addresses_known && !netdev->addresses.count &&
			      !netdev->route_count && !netdev->master && !netdev->uppers.count &&
			      !netdev->foreign_uppers.count;

		if (!entry->netdevs.items[i].up && unused)
			link_set_up(netdev->name, false);
	}
}

static bool has_rdma_device(struct session *session, const struct parking *entry)
{
	AUTO_LISTING struct listing names = { 0 };

	/* The folder is there, if empty, for a device in another namespace too. */
	return !host_list(session->host, &names, PCI_DEVICE "/infiniband", entry->pci);
}

/* i40e opens irdma after the bind has returned, and if that fails only a new bind tries again. */
static int bind_rdma(struct session *session, const struct parking *entry, const char *aux,
		     struct error *error)
{
	int err = probe(session, entry, aux, error);
	int64_t deadline = monotonic_ms() + session->timeout_ms;

	if (err || !entry->rdma_names)
		return err;
	while (!has_rdma_device(session, entry)) {
		if (monotonic_ms() >= deadline)
			return unbind(session, entry, PARKED_RDMA_ONLY, error) ?:
										 error_set(
											 error, -ENODEV,
											 "%s was bound, but opened no RDMA device in %g s: see dmesg, and try again",
											 aux, (double)session->timeout_ms / 1000);
		sleep_ms(100);
	}
	return 0;
}

/* Whether the netdevs are yet to be made. Those that came back by themselves may be in use. */
static bool makes_netdevs(struct session *session, const struct parking *entry)
{
	const char *aux;

	if (entry->phase == PHASE_RESTORING)
		return true;
	if (entry->action == PARKED_FUNCTION)
		return !bound_driver(session, entry->pci, NULL);
	aux = find_aux(session, entry);
	return entry->netdevs.count && aux && !bound_driver(session, entry->pci, aux);
}

static int rebind(struct session *session, struct parking *entry, struct error *error)
{
	bool is_new = makes_netdevs(session, entry);
	const char *aux;
	int err = 0;

	/* A full disk must not keep a NIC away: the entry that is there leads back here anyway. */
	if (is_new)
		journal_mark(session, entry, PHASE_RESTORING, NULL);
	if (entry->action == PARKED_FUNCTION)
		err = restore_override(session, entry, error) ?: probe(session, entry, NULL, error);
	if (err || !streq(bound_driver(session, entry->pci, NULL), entry->driver))
		return err;
	aux = find_aux(session, entry);
	err = aux ? bind_rdma(session, entry, aux, error) : 0;
	if (err == ERR_STUCK)
		return err;
	if (!err) {
		await_devices(session, entry, false, APPEAR_MS);
		await_devices(session, entry, true, RENAME_MS);
	}
	if (is_new)
		settings_apply(session, entry);
	return err;
}

/* Our own bind starts the boot unit, which must not park the function again. */
static bool boot_unit_wants(const struct session *session, const struct parking *entry)
{
	array_for_each_pointer(rule, &session->ledgers[LEDGER_PARKED])
		if (!rule->pci || parking_same(rule, entry))
			return true;
	return false;
}

int unpark(struct session *session, struct step *step, struct parking *entry, struct error *error)
{
	int err;

	if (!is_present(session, entry)) {
		plan_say(session->plan, &step->differences, "it is no longer at this address");
		return journal_drop(session, entry, error);
	}
	if (entry->phase == PHASE_RAISED) {
		AUTO_MACHINE struct machine *machine = session_look(session);

		lower_netdevs(machine, entry);
		return journal_drop(session, entry, error);
	}
	err = rebind(session, entry, error);
	if (err)
		return err;
	if (entry->driver)
		settings_compare(session, step, entry);
	else
		plan_say(session->plan, &step->notes,
			 "The journal had lost it, and with it its netdevs' settings.");
	if (boot_unit_wants(session, entry))
		return journal_mark(session, entry, PHASE_RELEASED, error);
	return journal_drop(session, entry, error);
}
