// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The kernel never refuses to unbind a busy device, so these guards are the only safety. */
#include "base/text.h"
#include "base/words.h"
#include "machine/assess/assess.h"
#include "machine/model/policy.h"
#include "reclaim/planner.h"

#define KEEP_ETHERNET "Use --rdma-only to keep the link, or take it out of service first."
#define FROM_THE_HOST "Run as root in the host's own namespaces."
#define NAME_IT "Name the device if you know that it is spare."

static const char *const ways_out[EVIDENCE_COUNT] = {
	[EVIDENCE_RDMA_PROCESS] = "Stop the program or wait for it to end.",
	[EVIDENCE_RDMA_KERNEL_USER] = "Disconnect or stop that service.",
	[EVIDENCE_RDMA_OPEN_FILE] = "Stop the program or wait for it to end.",
	[EVIDENCE_RDMA_STORAGE] = "Unmount, disconnect or stop the storage.",
	[EVIDENCE_RDMA_SHARED] = "Undo the sharing first.",
	[EVIDENCE_RDMA_HIDDEN] = "Move the RDMA device back to this namespace.",
	[EVIDENCE_RDMA_USERS_UNKNOWN] = FROM_THE_HOST,
	[EVIDENCE_RDMA_LISTENER] = "Stop the service that listens.",
	[EVIDENCE_PORT_ACTIVE] = KEEP_ETHERNET,
	[EVIDENCE_PORT_CABLED] = "Pull the cable, or disable the switch port.",
	[EVIDENCE_CARRIER] = KEEP_ETHERNET,
	[EVIDENCE_ADDRESS] = "Use --rdma-only, or remove the address if nothing needs it.",
	[EVIDENCE_ROUTE] = "Use --rdma-only, or remove the route if nothing needs it.",
	[EVIDENCE_MASTER] = "Use --rdma-only, or take it out of the bond or bridge.",
	[EVIDENCE_UPPER] = "Use --rdma-only, or delete the device on top of it.",
	[EVIDENCE_NAMESPACE] = "Stop the container, or move the netdev back.",
	[EVIDENCE_VFS] = "Set sriov_numvfs to 0 once no guest needs them.",
	[EVIDENCE_SUBFUNCTIONS] = "Delete the subfunctions with devlink.",
	[EVIDENCE_LAG] = "Take the bond apart first.",
	[EVIDENCE_MULTIPORT] = "Leave it bound while the other function is needed.",
	[EVIDENCE_SOCKET_DIRECT] = "Leave it bound while the shared netdev is needed.",
	[EVIDENCE_SWITCHDEV] = "Put the eswitch back in legacy mode.",
	[EVIDENCE_NVSWITCH] = "Leave it bound: NVLink needs it.",
	[EVIDENCE_DPU_HOST] = "Leave it bound: the DPU's host needs it.",
	[EVIDENCE_PTP] = "Stop the program that holds the clock.",
	[EVIDENCE_CLOCK_OWNER] = "Park the card's other functions first.",
	[EVIDENCE_FWCTL] = "Stop the program or wait for it to end.",
	[EVIDENCE_VDPA] = "Delete the vDPA device once no guest needs it.",
	[EVIDENCE_OFFLOAD] = "Unload or unbind that driver if nothing needs it.",
	[EVIDENCE_XDP] = "Stop the program, or detach it from the netdev.",
	[EVIDENCE_TC] = "Delete the filter if nothing needs it.",
	[EVIDENCE_PACKET_SOCKET] = "Stop the program or wait for it to end.",
	[EVIDENCE_NETCONSOLE] = "Move netconsole to another netdev, or waive this if it is on one.",
	[EVIDENCE_PASSED_THROUGH] = "Take it back from the guest or the program.",
	[EVIDENCE_NETDEV_HIDDEN] = "Move the netdev back to this namespace.",
	[EVIDENCE_NAMESPACES_UNKNOWN] = FROM_THE_HOST,
	[EVIDENCE_FUNCTION_UNKNOWN] = "See what `rdmacost report` could not read.",
	[EVIDENCE_ADMIN_DOWN] = NAME_IT,
	[EVIDENCE_HAD_LINK] = NAME_IT,
};

bool guard_can_be_waived(const char *id)
{
	for (enum evidence_id evidence = 0; evidence < EVIDENCE_COUNT; evidence++)
		if (streq(id, evidence_name(evidence)))
			return ways_out[evidence];
	return streq_any(id, GUARD_LINK_FLAP, GUARD_VIRTUAL_FUNCTION, GUARD_NO_IDENTITY,
			 GUARD_NO_ROOM);
}

bool guard_exists(const char *id)
{
	return guard_can_be_waived(id) ||
	       streq_any(id, GUARD_ROOT, GUARD_LOCKED, GUARD_STATE_DIRECTORY, GUARD_PEER_SILENT,
			 GUARD_STUCK, GUARD_UNFINISHED, GUARD_PARKED, GUARD_NOT_PCI,
			 GUARD_NO_DRIVER, GUARD_NO_AUX_DEVICE, GUARD_AMBIGUOUS, GUARD_GONE,
			 GUARD_POLICY);
}

void step_refuse(struct plan *plan, struct step *step, const char *id, const char *way_out,
		 const char *format, ...)
{
	bool waived = strings_have(&step->allowed, id) && guard_can_be_waived(id);
	struct guard guard = { .id = id, .way_out = way_out };
	va_list arguments;

	va_start(arguments, format);
	guard.text = arena_vprintf(&plan->arena, format, arguments);
	va_end(arguments);
	*array_push(&plan->arena, waived ? &step->waived : &step->guards) = guard;
	if (!waived)
		step->result = RESULT_REFUSED;
}

static bool is_refused_for(const struct step *step, const char *id)
{
	array_for_each(guard, &step->guards)
		if (streq(guard->id, id))
			return true;
	return false;
}

void plan_refuse(struct plan *plan, const char *id, const char *way_out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	plan->obstacle =
		(struct guard){ id, arena_vprintf(&plan->arena, format, arguments), way_out };
	va_end(arguments);
	array_for_each(step, &plan->steps)
		if ((step->result == RESULT_PLANNED || step->result == RESULT_REFUSED) &&
		    !is_refused_for(step, id))
			step_refuse(plan, step, id, way_out, "%s", plan->obstacle.text);
}

void plan_defer(struct plan *plan, const char *id, const char *text)
{
	array_for_each(guard, &plan->unchecked)
		if (streq(guard->id, id))
			return;
	*array_push(&plan->arena, &plan->unchecked) =
		(struct guard){ id, arena_strdup(&plan->arena, text) };
}

/* A sysfs tree cannot hold these answers, and a plan made from one changes nothing. */
static bool is_beyond_capture(const struct system *system, const struct evidence *evidence)
{
	return !system->live && !system->complete &&
	       (evidence->id == EVIDENCE_RDMA_USERS_UNKNOWN ||
		evidence->id == EVIDENCE_NAMESPACES_UNKNOWN ||
		evidence->id == EVIDENCE_FUNCTION_UNKNOWN);
}

static bool advises_rdma_only(enum evidence_id id)
{
	return ways_out[id] && strstr(ways_out[id], "--rdma-only");
}

static const char *way_out_of(const struct system *system, const struct function *function,
			      const struct evidence *evidence)
{
	enum evidence_id id = evidence->id;

	if (streq(ways_out[id], FROM_THE_HOST) && system->root == TRUTH_YES &&
	    system->container == TRUTH_NO)
		return "See what `rdmacost report -v` could not read, and try again.";
	/* It opens every InfiniBand port, and never ends by itself. */
	if ((id == EVIDENCE_RDMA_PROCESS || id == EVIDENCE_RDMA_OPEN_FILE) &&
	    starts_with(evidence->text, "ibacm "))
		return "Stop ibacm.service and ibacm.socket if nothing needs them.";
	if (id == EVIDENCE_RDMA_HIDDEN && !function->rdma_hidden)
		return "It may still be opening the device. If that has failed, dmesg says why.";
	/* On InfiniBand the link and its netdev are the RDMA device's. */
	if (advises_rdma_only(id) &&
	    (!function_rdma_aux(function) || function_has_infiniband(function)))
		return "Take it out of service first.";
	return ways_out[id];
}

static void guard_evidence(struct plan *plan, struct step *step, const struct system *system,
			   const struct function *function, const struct evidence *evidence)
{
	bool doubt = evidence->id == EVIDENCE_ADMIN_DOWN || evidence->id == EVIDENCE_HAD_LINK;
	const char *id = evidence_name(evidence->id);

	if (step->action == PARKED_RDMA_ONLY && !evidence_concerns_rdma(evidence->id))
		return;
	if (step->named && is_beyond_capture(system, evidence))
		plan_defer(plan, id, evidence->text);
	else if (evidence->verdict != VERDICT_IDLE || (doubt && !step->named))
		step_refuse(plan, step, id, way_out_of(system, function, evidence), "%s",
			    evidence->text);
	else if (doubt || evidence->id == EVIDENCE_RDMA_LISTENER)
		plan_add_line(plan, &step->notes, "%s", evidence->text);
}

static const char *delete_software_device(struct plan *plan, const struct rdma_device *device)
{
	AUTO_FREE char *name = text_shell_word(device->name);

	return arena_printf(&plan->arena,
			    "Remove a software RDMA device with `rdma link delete %s`.", name);
}

static const char *route_without_aux(struct plan *plan, const struct machine *machine,
				     const struct function *function)
{
	const struct nic_driver *nic = function->nic;

	if (!function_has_hardware_rdma(function))
		return function->rdma_devices.count ?
			       delete_software_device(plan, function->rdma_devices.items[0]) :
			       NULL;
	if (policy_keeps_driver(machine, nic))
		return NULL;
	if (nic && nic->rdma_only_function)
		return "It has no Ethernet side to keep: leave out --rdma-only.";
	if (nic)
		return arena_printf(&plan->arena, "For all its functions at once: %s",
				    unload_command(&plan->arena, nic));
	return arena_printf(&plan->arena,
			    "Unload its RDMA module, or look for enable_rdma or enable_roce in: "
			    "devlink dev param show pci/%s",
			    function->pci);
}

/* Whether there is anything that this action could unbind. */
static bool guard_target(struct plan *plan, struct step *step, const struct machine *machine,
			 const struct function *function)
{
	if (!function->pci)
		step_refuse(plan, step, GUARD_NOT_PCI,
			    "Remove it with the tool that made it: devlink or rdma link.",
			    "it is not a PCI function of its own");
	else if (function->unbinding)
		step_refuse(plan, step, GUARD_STUCK, STUCK_ADVICE,
			    "its driver has not returned from an earlier run");
	else if (function->parked)
		step_refuse(plan, step, GUARD_PARKED,
			    arena_printf(&plan->arena, "First: rdmacost restore %s", function->pci),
			    "it is parked already (%s)", parked_name(function->parked));
	else if (!function->driver)
		step_refuse(plan, step, GUARD_NO_DRIVER, NULL, "no driver is known to be bound");
	else if (step->action == PARKED_RDMA_ONLY && !step->before->aux_stems.count)
		step_refuse(plan, step, GUARD_NO_AUX_DEVICE,
			    route_without_aux(plan, machine, function),
			    "%s has no RDMA auxiliary device bound here", function->driver);
	return step->result != RESULT_REFUSED;
}

/* The plan outlives the machine, so it takes none of its text. */
static void predict(struct step *step, const struct function *function)
{
	struct reading reading = step->action == PARKED_FUNCTION ? function->memory.best :
								   function_rdma_reading(function);

	step->predicted = (struct reading){
		.method = reading.method,
		.bytes = { reading.bytes.known, reading.bytes.value },
		.low = { reading.low.known, reading.low.value },
		.high = { reading.high.known, reading.high.value },
	};
}

void guard_step(struct plan *plan, struct step *step, const struct machine *machine)
{
	const struct function *function = machine_find(machine, step->name);

	step->guards.count = step->waived.count = step->notes.count = 0;
	if (!function) {
		step_refuse(plan, step, GUARD_GONE, NULL, "it has gone since the plan was made");
		return;
	}
	step->before = parking_describe(&plan->arena, function, step->action);
	step->already_parked =
		!plan->weighing && function->parked == step->action && !function->kept_reason;
	/* Alone, since the other guards' ways out would be advice to park it. */
	if (function->kept_reason) {
		step_refuse(plan, step, GUARD_POLICY,
			    function->kept == TRUTH_YES ? KEPT_ADVICE : POLICY_ADVICE, "%s",
			    function->kept_reason);
		return;
	}
	if (step->already_parked || !guard_target(plan, step, machine, function))
		return;

	predict(step, function);
	array_for_each(evidence, &function->use.evidence)
		guard_evidence(plan, step, &machine->system, function, evidence);
	array_for_each_pointer(netdev, &function->netdevs)
		if (step->action == PARKED_RDMA_ONLY && netdev->is_ipoib)
			plan_add_line(plan, &step->notes,
				      "%s goes too: IPoIB runs on the RDMA device.", netdev->name);
	if (step->action == PARKED_FUNCTION && function->uppers_unasked)
		plan_add_line(
			plan, &step->notes,
			"Without BPF, a link in a namespace that no process shows was not looked for.");
	if (function->kind == FUNCTION_VIRTUAL && !step->named)
		step_refuse(plan, step, GUARD_VIRTUAL_FUNCTION, NAME_IT,
			    "an idle VF may be waiting for a guest or a container");
	if (plan->persistent && !step->before->mac && !step->before->guid)
		step_refuse(plan, step, GUARD_NO_IDENTITY,
			    "Waive this guard to match it by its PCI address, which can move.",
			    "it has no permanent MAC or GUID to be found by after a boot");
}
