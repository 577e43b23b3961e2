// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/settings.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collect.h"
#include "reclaim/device.h"
#include "reclaim/link.h"

static void keep_ipoib(struct parking *entry)
{
	size_t kept = 0;

	array_for_each(netdev, &entry->netdevs)
		if (netdev->is_ipoib)
			entry->netdevs.items[kept++] = *netdev;
	entry->netdevs.count = kept;
}

static int save_function(struct session *session, struct parking *entry, struct error *error)
{
	int err = device_override(session, entry->pci, &entry->override, error);

	if (streq(entry->override, PARKED_OVERRIDE))
		entry->override = NULL;
	/* They are only ever compared, so a failure costs no more than that. */
	if (device_params(session, entry->pci, &entry->params))
		entry->params.count = 0;
	return err;
}

int settings_save(struct session *session, struct parking *entry, struct error *error)
{
	struct arena *arena = &session->plan->arena;
	int err = 0;

	if (entry->action == PARKED_FUNCTION)
		err = save_function(session, entry, error);
	else
		keep_ipoib(entry);
	if (err)
		return err;
	array_for_each(netdev, &entry->netdevs) {
		netdev->static_addresses = (struct strings){ 0 };
		if (netdev->addresses.count)
			err = link_static_addresses(netdev->name, arena, &netdev->static_addresses);
		if (err)
			return error_errno(error, err, "cannot list the addresses of %s",
					   netdev->name);
		netdev->queues = collect_queues(session->host, arena, netdev->name);
	}
	return 0;
}

/* A setting that the kernel turns down shows afterwards as a difference. Any other may work next
 * time. */
static int unless_refused(int err)
{
	return err == -EINVAL || err == -ERANGE || err == -EEXIST || err == -EACCES ||
			       err == -EOPNOTSUPP || err == -EADDRNOTAVAIL || err == -EADDRINUSE ?
		       0 :
		       err;
}

static int configure_netdev(const char *name, const struct saved_netdev *saved, struct error *error)
{
	int err = unless_refused(link_set_mtu(name, saved->mtu));

	if (saved->up)
		err = unless_refused(link_set_up(name, true)) ?: err;
	array_for_each_pointer(address, &saved->static_addresses)
		err = unless_refused(link_add_address(name, address)) ?: err;
	return err ? error_errno(error, err, "it is bound, but %s could not be set up", name) : 0;
}

int settings_apply(struct session *session, const struct parking *entry, bool ipoib_only,
		   struct error *error)
{
	AUTO_LISTING struct listing names = { 0 };
	int err = device_list(session, entry->pci, "net", &names, error);

	array_for_each(saved, &entry->netdevs) {
		if (ipoib_only && !saved->is_ipoib)
			continue;
		if (listing_has(&names, saved->name))
			err = configure_netdev(saved->name, saved, error) ?: err;
		else if (names.count == 1 && entry->netdevs.count == 1)
			err = configure_netdev(names.items[0], saved, error);
	}
	return err;
}

/* A driver hands out the lowest free name, which may be that of a function that is still parked. */
void settings_rename(struct session *session, const struct parking *entry)
{
	AUTO_LISTING struct listing names = { 0 };
	uint64_t index;

	if (entry->rdma_names.count == 1 &&
	    !device_list(session, entry->pci, "infiniband", &names, NULL) && names.count == 1 &&
	    !streq(names.items[0], entry->rdma_names.items[0]) &&
	    !device_rdma_index(session, names.items[0], &index))
		link_rename_rdma((uint32_t)index, entry->rdma_names.items[0]);
}

static void compare_text(struct plan *plan, struct step *step, const char *owner, const char *what,
			 const char *before, const char *after)
{
	if (!streq(before ?: "none", after ?: "none"))
		plan_add_line(plan, &step->differences, "%s%s%s: was %s, is %s", owner ?: "",
			      owner ? " " : "", what, before ?: "none", after ?: "none");
}

static void compare_lists(struct plan *plan, struct step *step, const char *owner, const char *what,
			  const struct strings *before, const struct strings *after)
{
	AUTO_FREE char *was = strings_join(before, " ");
	AUTO_FREE char *is = strings_join(after, " ");

	compare_text(plan, step, owner, what, was, is);
}

static void compare_number(struct plan *plan, struct step *step, const char *owner,
			   const char *what, uint64_t before, uint64_t after)
{
	if (before != after)
		plan_add_line(plan, &step->differences, "%s %s: was %" PRIu64 ", is %" PRIu64,
			      owner, what, before, after);
}

static void compare_netdev(struct session *session, struct step *step,
			   const struct saved_netdev *before, const struct saved_netdev *after)
{
	struct plan *plan = session->plan;

	compare_text(plan, step, NULL, "netdev", before->name, after ? after->name : NULL);
	if (!after)
		return;
	compare_text(plan, step, after->name, "state", before->up ? "up" : "down",
		     after->up ? "up" : "down");
	/* IPoIB's holds a QP's number, which is new each time. */
	if (!after->is_ipoib)
		compare_text(plan, step, after->name, "permanent MAC", before->mac, after->mac);
	if (before->assigned_mac)
		compare_text(plan, step, after->name, "MAC", before->assigned_mac,
			     after->assigned_mac ?: after->mac);
	if (before->queues)
		compare_text(plan, step, after->name, "queues", before->queues,
			     collect_queues(session->host, &plan->arena, after->name) ?: "unknown");
	compare_number(plan, step, after->name, "MTU", before->mtu, after->mtu);
	compare_lists(plan, step, after->name, "addresses", &before->addresses, &after->addresses);
	compare_number(plan, step, after->name, "routes", before->routes, after->routes);
}

static const char *param_value(const struct strings *params, const char *name, const char *mode)
{
	AUTO_FREE char *start = xasprintf("%s:%s:", name, mode);

	array_for_each_pointer(param, params)
		if (starts_with(param, start))
			return param + strlen(start);
	return "unknown";
}

/* A new probe starts from the defaults. Most take a reload to change, which is not ours to do. */
static void compare_params(struct session *session, struct step *step, const struct parking *before)
{
	struct plan *plan = session->plan;
	struct strings params = { 0 };

	if (before->params.count && device_params(session, before->pci, &params)) {
		plan_add_line(plan, &step->notes, "Its devlink parameters could not be compared.");
		return;
	}
	array_for_each_pointer(param, &before->params) {
		char *value = arena_strdup(&plan->arena, param);
		const char *name = strsep(&value, ":"), *mode = strsep(&value, ":"), *now;

		if (!is_driver_name(name) || !is_driver_name(mode) || !is_driver_name(value))
			continue;
		now = param_value(&params, name, mode);
		if (streq(value, now))
			continue;
		compare_text(plan, step, "devlink", name, value, now);
		plan_add_line(
			plan, &step->notes,
			"To set it again: `devlink dev param set pci/%s name %s value %s cmode %s%s%s`",
			before->pci, name, value, mode,
			streq(mode, "driverinit") ? " && devlink dev reload pci/" : "",
			streq(mode, "driverinit") ? before->pci : "");
	}
}

void settings_compare(struct session *session, struct step *step, const struct parking *before)
{
	AUTO_MACHINE struct machine *machine = collect_settings(session->host, before->pci);
	const struct function *function = machine_find(machine, before->pci);
	struct plan *plan = session->plan;
	const char *unseen = machine->system.use_unseen ?: function->use_unseen;
	struct parking *after;

	step->differences.count = 0;
	if (unseen) {
		plan_add_line(plan, &step->notes, "It could not be compared with how it was (%s).",
			      unseen);
		return;
	}
	after = parking_describe(&plan->arena, function, before->action);
	if (before->action == PARKED_RDMA_ONLY)
		keep_ipoib(after);
	compare_text(plan, step, NULL, "driver", before->driver, after->driver);
	compare_lists(plan, step, NULL, "RDMA device", &before->rdma_names, &after->rdma_names);
	for (size_t i = 0; i < before->netdevs.count; i++)
		compare_netdev(session, step, &before->netdevs.items[i],
			       i < after->netdevs.count ? &after->netdevs.items[i] : NULL);
	compare_params(session, step, before);
}
