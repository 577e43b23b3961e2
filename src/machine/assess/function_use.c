// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Is the function in use, RDMA aside? */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "machine/assess/assess.h"

enum {
	MOST_NAMED = 3,
};

static const char *name_some(struct machine *machine, const struct strings *names)
{
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < names->count && i < MOST_NAMED; i++)
		buffer_join(&text, ", ", "%s", names->items[i]);
	if (names->count > MOST_NAMED)
		buffer_printf(&text, " and %zu more", names->count - MOST_NAMED);
	return arena_strdup(&machine->arena, buffer_text(&text));
}

static void judge_port(struct machine *machine, const struct rdma_device *device,
		       const struct rdma_port *port)
{
	AUTO_FREE char *name = xasprintf("%s port %u", device->name, port->number);
	struct function *function = device->function;

	if (starts_with(port->state, "ACTIVE"))
		add_evidence(machine, function, EVIDENCE_PORT_ACTIVE, VERDICT_BUSY, "%s is %s",
			     name, port->state);
	else if (streq_any(port->state, "INIT", "ARMED") ||
		 streq_any(port->phys_state, "LinkUp", "PortConfigurationTraining",
			   "LinkErrorRecovery"))
		add_evidence(machine, function, EVIDENCE_PORT_CABLED, VERDICT_BUSY,
			     "%s has a cable (%s, %s)", name, port->state ?: "state unknown",
			     port->phys_state ?: "physical state unknown");
	else if (!port->state)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "the state of %s is unknown", name);
	/* On Ethernet, Disabled only mirrors the netdev, which says more. */
	else if (streq(port->link_layer, "Ethernet"))
		return;
	else if (streq(port->phys_state, "Polling"))
		add_evidence(machine, function, EVIDENCE_NO_LINK, VERDICT_IDLE,
			     "%s is polling and finds no peer", name);
	else
		add_evidence(machine, function, EVIDENCE_ADMIN_DOWN, VERDICT_IDLE,
			     "%s is switched off, which hides any cable", name);
}

static void judge_past_link(struct machine *machine, struct function *function,
			    const struct netdev *netdev)
{
	uint64_t losses = netdev->link_losses.value, rises = netdev->carrier_up_count.value;

	if (losses)
		add_evidence(machine, function, EVIDENCE_HAD_LINK, VERDICT_IDLE,
			     "%s has lost its link %" PRIu64 " time%s, by firmware's count",
			     netdev->name, losses, plural(losses));
	else if (netdev->link_losses.known || !rises)
		return;
	else if (function->nic && function->nic->link_loss_statistic && !netdev->is_ipoib)
		add_evidence(machine, function, EVIDENCE_HAD_LINK, VERDICT_IDLE,
			     "%s may have had link: firmware's count is unknown", netdev->name);
	else
		add_evidence(machine, function, EVIDENCE_HAD_LINK, VERDICT_IDLE,
			     "%s has had link %" PRIu64 " time%s", netdev->name, rises,
			     plural(rises));
}

static void judge_link(struct machine *machine, struct function *function,
		       const struct netdev *netdev)
{
	if (netdev->carrier == TRUTH_YES) {
		add_evidence(machine, function, EVIDENCE_CARRIER, VERDICT_BUSY, "%s has carrier",
			     netdev->name);
		return;
	}
	if (netdev->carrier == TRUTH_UNKNOWN && netdev->up != TRUTH_NO)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "the carrier of %s is unknown", netdev->name);
	else if (netdev->up != TRUTH_NO)
		add_evidence(machine, function, EVIDENCE_NO_LINK, VERDICT_IDLE,
			     "%s is up with no %s", netdev->name,
			     netdev->no_cable == TRUTH_YES ? "cable" : "carrier");
	/* IPoIB does not switch the port, whose own state shows any cable. */
	else if (!netdev->is_ipoib)
		add_evidence(machine, function, EVIDENCE_ADMIN_DOWN, VERDICT_IDLE,
			     "%s is admin-down, which hides any cable", netdev->name);
	judge_past_link(machine, function, netdev);
}

static void judge_netdev(struct machine *machine, struct function *function,
			 const struct netdev *netdev)
{
	judge_link(machine, function, netdev);
	assess_link_users(machine, function, netdev);
	if (netdev->addresses.count)
		add_evidence(machine, function, EVIDENCE_ADDRESS, VERDICT_BUSY, "%s has address %s",
			     netdev->name, name_some(machine, &netdev->addresses));
	if (netdev->route_count)
		add_evidence(machine, function, EVIDENCE_ROUTE, VERDICT_BUSY,
			     "%s carries %" PRIu64 " route%s (%s%s)", netdev->name,
			     netdev->route_count, plural(netdev->route_count),
			     netdev->route_count > 1 ? "first: " : "",
			     netdev->first_route ?: "unknown");
	if (netdev->master)
		add_evidence(machine, function, EVIDENCE_MASTER, VERDICT_BUSY,
			     "%s is a member of %s", netdev->name, netdev->master);
	if (netdev->uppers.count)
		add_evidence(machine, function, EVIDENCE_UPPER, VERDICT_BUSY, "%s carries %s",
			     netdev->name, name_some(machine, &netdev->uppers));
	if (netdev->foreign_uppers.count)
		add_evidence(machine, function, EVIDENCE_NAMESPACE, VERDICT_BUSY, "%s carries %s",
			     netdev->name, name_some(machine, &netdev->foreign_uppers));
	if (!netdev->addresses_known || !netdev->routes_known)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "the %s of %s are unknown",
			     netdev->addresses_known ? "routes" : "addresses", netdev->name);
}

static bool should_have_netdev(const struct function *function)
{
	return function->nic && !function->nic->rdma_only_function &&
	       !function_has_infiniband(function);
}

static void judge_namespaces(struct machine *machine, struct function *function)
{
	if (function->foreign_netdevs.count)
		add_evidence(machine, function, EVIDENCE_NAMESPACE, VERDICT_BUSY,
			     "it has the netdev %s",
			     name_some(machine, &function->foreign_netdevs));
	else if (function->netdev_hidden && machine->system.complete)
		add_evidence(machine, function, EVIDENCE_NETDEV_HIDDEN, VERDICT_UNKNOWN,
			     "its netdev is in a network namespace that cannot be seen");
	else if (!function->netdevs.count && should_have_netdev(function) &&
		 machine->system.complete)
		add_evidence(machine, function, EVIDENCE_NETDEV_HIDDEN, VERDICT_UNKNOWN,
			     "it has no netdev of its own, and may serve another function's");
	if (function->hidden_uppers && !use_evidence(&function->use, EVIDENCE_NAMESPACE))
		add_evidence(machine, function, EVIDENCE_NAMESPACE, VERDICT_BUSY,
			     "its netdev carries a link in a namespace that no process shows");
	if (function->netdevs.count && machine->system.namespaces_unseen)
		add_evidence(machine, function, EVIDENCE_NAMESPACES_UNKNOWN, VERDICT_UNKNOWN,
			     "other network namespaces are unknown (%s)",
			     machine->system.namespaces_unseen);
}

static void judge_children(struct machine *machine, struct function *function)
{
	uint64_t vfs = 0, subfunctions = 0;

	array_for_each_pointer(child, &function->children)
		vfs += child->kind == FUNCTION_VIRTUAL;
	if (function->vf_count.value > vfs)
		vfs = function->vf_count.value;
	array_for_each(aux, &function->aux_devices)
		subfunctions += strstr(aux->name, ".sf.") != NULL;
	if (vfs)
		add_evidence(machine, function, EVIDENCE_VFS, VERDICT_BUSY,
			     "it has %" PRIu64 " VF%s", vfs, plural(vfs));
	if (subfunctions) {
		add_evidence(machine, function, EVIDENCE_SUBFUNCTIONS, VERDICT_BUSY,
			     "it has %" PRIu64 " subfunction%s", subfunctions,
			     plural(subfunctions));
		return;
	}
	/* A subfunction that a DPU made for the host has no device here, only pages. */
	array_for_each(part, &function->memory.parts)
		if (streq(part->name, "sfs") && part->method == METHOD_COUNTER)
			add_evidence(machine, function, EVIDENCE_SUBFUNCTIONS, VERDICT_BUSY,
				     "it holds firmware pages for subfunctions");
}

static void judge_holders(struct machine *machine, struct function *function)
{
	array_for_each(holder, &function->ptp_holders)
		add_evidence(machine, function, EVIDENCE_PTP, VERDICT_BUSY,
			     "%s has its clock %s open", describe_process(machine, holder->process),
			     holder->file);
	array_for_each(holder, &function->fwctl_holders)
		add_evidence(machine, function, EVIDENCE_FWCTL, VERDICT_BUSY, "%s has %s open",
			     describe_process(machine, holder->process), holder->file);
	if ((function->has_ptp_clock || function->has_fwctl) && machine->system.holders_unseen &&
	    machine->system.complete)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "the users of its device files are unknown (%s)",
			     machine->system.holders_unseen);
}

void assess_function_use(struct machine *machine, struct function *function)
{
	array_for_each_pointer(device, &function->rdma_devices) {
		array_for_each(port, &device->ports)
			judge_port(machine, device, port);
		if (!device->ports.count)
			add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
				     "the ports of %s are unknown", device->name);
	}
	array_for_each_pointer(netdev, &function->netdevs)
		judge_netdev(machine, function, netdev);
	if (function->link_unseen)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "whether it has had link is unknown (%s)", function->link_unseen);
	judge_namespaces(machine, function);
	judge_children(machine, function);
	judge_holders(machine, function);
	if (function->driver &&
	    (strstr(function->driver, "vfio") || strstr(function->driver, "uio")))
		add_evidence(machine, function, EVIDENCE_PASSED_THROUGH, VERDICT_BUSY,
			     "%s hands it to a guest or a program", function->driver);
	if (!machine->system.complete)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "a partial capture cannot show that nothing uses it");
	else if (function->path && !function->vf_count.known)
		add_evidence(machine, function, EVIDENCE_FUNCTION_UNKNOWN, VERDICT_UNKNOWN,
			     "its folder in sysfs cannot be read");
}
