// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Findings about memory that nothing uses. */
#include "base/text.h"
#include "base/units.h"
#include "machine/assess/assess.h"
#include "machine/model/policy.h"

/* Less than this is not worth waking anyone for. */
#define WORTH_A_WARNING (64 * MIB)

/* A VF under its PF is a pool's spare, and a NIC under rxe has no RDMA memory to give back. */
static bool may_be_advised(const struct function *function)
{
	return function->pci && function->driver && !function->parent &&
	       function_offers_rdma(function) && !function->kept_reason;
}

bool is_idle_function(const struct function *function)
{
	return may_be_advised(function) && function->use.function == VERDICT_IDLE;
}

bool has_unused_rdma(const struct function *function)
{
	array_for_each_pointer(device, &function->rdma_devices)
		array_for_each(port, &device->ports)
			if (!streq(port->link_layer, "Ethernet"))
				return false;
	return may_be_advised(function) && function_has_hardware_rdma(function) &&
	       function->use.rdma == VERDICT_IDLE && function->use.function == VERDICT_BUSY &&
	       function->netdevs.count && function_counter_part(function, "vfs") < MUCH_FOR_VFS;
}

static void find_idle_function(struct machine *machine, const struct function *function)
{
	const struct reading *best = &function->memory.best;
	uint64_t bytes = best->bytes.known ? best->bytes.value : best->low.value;
	struct finding *finding = add_finding(
		machine, function, "idle-function",
		bytes >= WORTH_A_WARNING ? SEVERITY_WARNING : SEVERITY_INFO, "Idle, yet holds %s.",
		describe_memory(&machine->arena,
				best->bytes.known && !bytes ? &(struct reading){ 0 } : best));

	finding->bytes = bytes;
	if (use_evidence(&function->use, EVIDENCE_ADMIN_DOWN) ||
	    use_evidence(&function->use, EVIDENCE_HAD_LINK))
		finding->fix =
			"It is admin-down or has had link, so check that it is spare. Then park it:";
	else
		finding->fix = "Park it:";
	finding->command = arena_printf(&machine->arena, "rdmacost reclaim %s", function->pci);
	if (function->parked != PARKED_RDMA_ONLY)
		return;
	finding->fix =
		"Only its RDMA is parked. If all of it is spare, undo that and park it whole:";
	finding->command = arena_printf(
		&machine->arena, "rdmacost restore %s && rdmacost reclaim %s%s", function->pci,
		function->parked_persistently ? "--persist " : "", function->pci);
	if (fact_positive(best->bytes))
		finding->comes_back = "from idle functions whose RDMA alone is parked";
}

/* `modprobe -r` would go on to unload the Ethernet driver below it. */
const char *unload_command(struct arena *arena, const struct nic_driver *nic)
{
	return arena_printf(arena, "rmmod %s", nic->rdma_module);
}

static const char *unused_rdma_fix(const struct machine *machine, const struct function *function)
{
	const struct nic_driver *nic = function->nic;
	const char *fix = NULL;

	if (!function_rdma_aux(function))
		return "This driver has no RDMA auxiliary device. If no function needs RDMA, unload its RDMA module:";
	if (nic && nic->unused_rdma_fix && !policy_keeps_driver(machine, nic))
		fix = nic->unused_rdma_fix(machine);
	return fix ?: "If no job will need it, drop RDMA and keep Ethernet:";
}

static void find_unused_rdma(struct machine *machine, const struct function *function)
{
	struct reading share = function_rdma_reading(function);
	struct fact most = share.bytes.known ? share.bytes : share.high;
	/* Only a driver that backs its tables in full at probe has an estimate. */
	bool fills_tables = memory_reading(&function->memory, METHOD_ESTIMATE);
	const char *amount = describe_memory(&machine->arena, &share), *cost = "";
	struct finding *finding;

	/* Unloading the module is the only way, and would take a kept function's RDMA too. */
	if (!function_rdma_aux(function) && policy_keeps_driver(machine, function->nic))
		return;
	if (share.bytes.known)
		cost = arena_printf(&machine->arena, " It costs %s.", amount);
	else if (fills_tables)
		cost = arena_printf(&machine->arena, " %s fills its tables anyway: %s.",
				    function->nic->rdma_module, amount);
	finding = add_finding(machine, function, "rdma-unused",
			      (most.known ? most.value >= WORTH_A_WARNING : fills_tables) ?
				      SEVERITY_WARNING :
				      SEVERITY_INFO,
			      "Ethernet is busy, but nothing uses RDMA just now.%s", cost);
	finding->bytes = share.bytes.known ? share.bytes.value : share.low.value;
	finding->fix = unused_rdma_fix(machine, function);
	if (function_rdma_aux(function))
		finding->command = arena_printf(&machine->arena, "rdmacost reclaim --rdma-only %s",
						function->pci);
	else if (function->nic && !function->nic->rdma_only_function)
		finding->command = unload_command(&machine->arena, function->nic);
	else
		finding->fix =
			"This driver has no RDMA auxiliary device: look for a module to unload or a devlink parameter.";
}

static bool looks_unwired(const struct function *function)
{
	bool has_down_port = false;

	array_for_each_pointer(device, &function->rdma_devices)
		array_for_each(port, &device->ports)
			has_down_port |= streq(port->state, "DOWN") && !device->software_driver;
	return has_down_port && !function->parent && !function->kept_reason &&
	       function->use.function == VERDICT_UNKNOWN;
}

void find_unused(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		if (function->parked_came_back) {
			struct finding *finding =
				add_finding(machine, function, "parked-came-back", SEVERITY_WARNING,
					    "It was parked, but its driver is bound again.");

			finding->fix = function->kept_reason ?
					       "Forget that it was parked:" :
					       "Run reclaim again, or forget that it was parked:";
			finding->command =
				arena_printf(&machine->arena, "rdmacost restore %s", function->pci);
		}
		if (is_idle_function(function))
			find_idle_function(machine, function);
		else if (has_unused_rdma(function))
			find_unused_rdma(machine, function);
		else if (looks_unwired(function))
			add_finding(
				machine, function, "looks-unwired", SEVERITY_INFO,
				"Its port is down and looks unwired, but not all of its users can be seen.")
				->fix = "Run rdmacost as root on the host itself for a verdict.";
	}
}
