// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Restoring is not an inverse: a probe can fail, and what it makes is new. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "reclaim/link.h"
#include "reclaim/park.h"
#include "reclaim/sysfs.h"

enum {
	PROBE_ATTEMPTS = 3,
	PROBE_PAUSE_MS = 500,
	/* i40e opens its RDMA device after the bind has returned. */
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

static void configure_netdev(const char *name, const struct saved_netdev *saved)
{
	AUTO_FREE char *addresses = xstrdup(saved->static_addresses ?: "");
	char *cursor = addresses;
	const char *address;

	/* What fails here shows afterwards as a difference. */
	link_set_mtu(name, saved->mtu);
	if (saved->up)
		link_set_up(name, true);
	while ((address = next_word(&cursor)))
		link_add_address(name, address);
}

static void configure_netdevs(struct session *session, const struct parking *entry)
{
	AUTO_LISTING struct listing names = { 0 };

	host_list(session->host, &names, PCI_DEVICE "/net", entry->pci);
	array_for_each(saved, &entry->netdevs) {
		if (listing_has(&names, saved->name))
			configure_netdev(saved->name, saved);
		else if (names.count == 1 && entry->netdevs.count == 1)
			configure_netdev(names.items[0], saved);
	}
}

static void compare_text(struct plan *plan, struct step *step, const char *owner, const char *what,
			 const char *before, const char *after)
{
	if (!streq(before ?: "none", after ?: "none"))
		plan_say(plan, &step->differences, "%s%s%s: was %s, is %s", owner ?: "",
			 owner ? " " : "", what, before ?: "none", after ?: "none");
}

static void compare_number(struct plan *plan, struct step *step, const char *owner,
			   const char *what, uint64_t before, uint64_t after)
{
	if (before != after)
		plan_say(plan, &step->differences, "%s %s: was %" PRIu64 ", is %" PRIu64, owner,
			 what, before, after);
}

static void compare_netdev(struct plan *plan, struct step *step, const struct saved_netdev *before,
			   const struct saved_netdev *after)
{
	compare_text(plan, step, NULL, "netdev", before->name, after ? after->name : NULL);
	if (!after)
		return;
	compare_text(plan, step, after->name, "state", before->up ? "up" : "down",
		     after->up ? "up" : "down");
	compare_text(plan, step, after->name, "permanent MAC", before->mac, after->mac);
	compare_number(plan, step, after->name, "MTU", before->mtu, after->mtu);
	compare_text(plan, step, after->name, "addresses", before->addresses, after->addresses);
	compare_number(plan, step, after->name, "routes", before->routes, after->routes);
}

static void find_differences(struct session *session, struct step *step,
			     const struct parking *before)
{
	AUTO_MACHINE struct machine *machine = session_look(session);
	const struct function *function = machine_find(machine, before->pci);
	struct plan *plan = session->plan;
	const struct parking *after;

	step->differences.count = 0;
	if (!function) {
		plan_say(plan, &step->differences, "it is no longer an RDMA function");
		return;
	}
	after = parking_describe(&plan->arena, function, before->action);
	compare_text(plan, step, NULL, "driver", before->driver, after->driver);
	compare_text(plan, step, NULL, "RDMA device", before->rdma_names, after->rdma_names);
	for (size_t i = 0; i < before->netdevs.count; i++)
		compare_netdev(plan, step, &before->netdevs.items[i],
			       i < after->netdevs.count ? &after->netdevs.items[i] : NULL);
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

static int rebind(struct session *session, struct parking *entry, struct error *error)
{
	bool whole = entry->action == PARKED_FUNCTION;
	/* One that came back by itself may have been configured since. */
	bool is_new = whole &&
		      (entry->phase == PHASE_RESTORING || !bound_driver(session, entry->pci, NULL));
	const char *aux;
	int err = 0;

	/* A full disk must not keep a NIC away: the entry that is there leads back here anyway. */
	if (is_new)
		journal_mark(session, entry, PHASE_RESTORING, NULL);
	if (whole)
		err = restore_override(session, entry, error) ?: probe(session, entry, NULL, error);
	if (err || !streq(bound_driver(session, entry->pci, NULL), entry->driver))
		return err;
	aux = find_aux(session, entry);
	err = aux ? probe(session, entry, aux, error) : 0;
	if (err == ERR_STUCK)
		return err;
	if (!err) {
		await_devices(session, entry, false, APPEAR_MS);
		await_devices(session, entry, true, RENAME_MS);
	}
	if (is_new)
		configure_netdevs(session, entry);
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
		find_differences(session, step, entry);
	else
		plan_say(session->plan, &step->notes,
			 "The journal had lost it, and with it its netdevs' settings.");
	if (boot_unit_wants(session, entry))
		return journal_mark(session, entry, PHASE_RELEASED, error);
	return journal_drop(session, entry, error);
}
