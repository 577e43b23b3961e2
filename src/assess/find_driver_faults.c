// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Findings that belong to one driver. */
#include <inttypes.h>

#include "assess/assess.h"
#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

/* A PF takes 100 to 300 MiB at probe. */
#define LEFT_BEHIND (1 * GIB)
#define CRITICAL_LEFT_BEHIND (8 * GIB)
/* Twice the default limits of the mkey cache's buckets, at 8 bytes an entry. */
#define FULL_MKEY_CACHE "94.5 MiB"

enum {
	PROFILE_WITH_PREFILL = 2,
};

static bool is_family(const struct function *function, const char *family)
{
	return function->nic && streq(function->nic->family, family);
}

static void find_pages_left(struct machine *machine, const struct function *function)
{
	const struct use *use = &function->use;
	AUTO_FREE char *word = text_shell_word(function->name);
	struct finding *finding;
	uint64_t own = 0;

	array_for_each(part, &function->memory.parts)
		if (part->method == METHOD_COUNTER && streq(part->name, "own"))
			own = part->bytes;
	/* Flow tables and kernel users hold such amounts with good reason. */
	if (own < LEFT_BEHIND || use_evidence(use, EVIDENCE_RDMA_PROCESS) ||
	    use_evidence(use, EVIDENCE_RDMA_OPEN_FILE) ||
	    use_evidence(use, EVIDENCE_RDMA_USERS_UNKNOWN) ||
	    use_evidence(use, EVIDENCE_RDMA_HIDDEN) || use_evidence(use, EVIDENCE_SWITCHDEV))
		return;
	finding = add_finding(machine, function, "firmware-pages-left",
			      own >= CRITICAL_LEFT_BEHIND ? SEVERITY_CRITICAL : SEVERITY_WARNING,
			      "Firmware holds %s for it, and no process is left that uses it.%s",
			      format_bytes(own).text,
			      use_evidence(use, EVIDENCE_RDMA_KERNEL_USER) ?
				      " Its kernel users may account for some." :
				      "");
	finding->bytes = own;
	finding->fix =
		"Firmware returns pages when it chooses, or when the driver is reloaded. Drain the node first, as its links drop:";
	finding->command = arena_printf(&machine->arena, "devlink dev reload %s/%s",
					function->pci ? "pci" : "auxiliary", word);
}

static void find_refusals(struct machine *machine, const struct function *function)
{
	AUTO_BUFFER struct buffer commands = { 0 };
	struct fact denied = function->mlx5.pages_alloc_failed;

	array_for_each(command, &function->mlx5.failed_commands)
		buffer_join(&commands, ", ", "%s %" PRIu64 " time%s", command->name, command->count,
			    plural(command->count));
	if (commands.size)
		add_finding(machine, function, "firmware-refusing-commands", SEVERITY_WARNING,
			    "Since probe, firmware has refused %s.", commands.data)
			->fix =
			"A job may have hit a device limit. last_failed_syndrome, beside each count under commands/ in mlx5's debugfs, tells the vendor which.";
	if (fact_positive(denied))
		add_finding(machine, function, "firmware-pages-denied", SEVERITY_WARNING,
			    "Since probe, the host had no memory for %" PRIu64
			    " page%s that firmware asked for.",
			    denied.value, plural(denied.value))
			->fix = "Free memory on the function's NUMA node.";
}

static void find_mkey_cache(struct machine *machine, size_t functions, struct fact bytes)
{
	const char *lockdown = machine->system.lockdown;
	struct finding *finding = add_finding(
		machine, NULL, "mlx5-mkey-cache", SEVERITY_INFO,
		"mlx5_ib keeps spare memory keys: %s on %zu PF%s (derived; part of the firmware pages, not on top).",
		bytes.known ?
			arena_printf(&machine->arena, "about %s", format_bytes(bytes.value).text) :
			"up to " FULL_MKEY_CACHE " each",
		functions, plural(functions));

	if (is_one_of(lockdown, "integrity confidentiality")) {
		finding->fix = "Lockdown bars trimming the cache through debugfs.";
		return;
	}
	finding->fix =
		lockdown ?
			"Trim it until the next probe, at the price of slower memory registration. Lockdown is off and does not bar it:" :
			"Unless lockdown bars it, trim it until the next probe, at the price of slower memory registration:";
	finding->command = "echo 0 | tee /sys/kernel/debug/mlx5/*/mr_cache/*/limit";
}

static void find_mlx5_settings(struct machine *machine)
{
	struct fact profile = machine->system.mlx5_prof_sel, cached = fact_known(0, NULL);
	bool prefills = profile.known && profile.value == PROFILE_WITH_PREFILL;
	size_t physical = 0, with_rdma = 0;

	array_for_each_pointer(function, &machine->functions) {
		if (!is_family(function, "mlx5") || function->kind != FUNCTION_PHYSICAL ||
		    !machine_shows(machine, function))
			continue;
		physical++;
		if (!function_has_hardware_rdma(function))
			continue;
		with_rdma++;
		cached.known &= function->mlx5.mkey_cache_bytes.known;
		cached.value = add_saturating(cached.value, function->mlx5.mkey_cache_bytes.value);
	}
	if (with_rdma && (cached.known ? cached.value >= MIB : prefills))
		find_mkey_cache(machine, with_rdma, cached);
	if (with_rdma && prefills)
		add_finding(machine, NULL, "mlx5-prof-sel", SEVERITY_INFO,
			    "prof_sel=2 fills that key cache at every probe.")
			->fix =
			"Boot with mlx5_core.prof_sel=0, at the price of slower registration and firmware's own QP limit; 1 caps QPs at 4096. Lockdown bars neither.";
	if (physical)
		add_finding(
			machine, NULL, "mlx5-tuning-no-help", SEVERITY_INFO,
			"Smaller rings or fewer channels will not help: mlx5 takes its firmware pages at probe, wired or not.");
}

static void find_blocked_channels(struct machine *machine, const struct function *function)
{
	struct finding *finding;

	/* Of irdma's hosts, only ice makes this check. */
	if (!streq(function->driver, "ice") || !function_rdma_aux(function) || !function->pci)
		return;
	finding = add_finding(machine, function, "irdma-blocks-channels", SEVERITY_INFO,
			      "While irdma is bound, ice refuses 'ethtool -L' as busy.");
	finding->fix = "To change the channels, drop RDMA first and restore it afterwards:";
	finding->command =
		arena_printf(&machine->arena, "rdmacost reclaim --rdma-only %s", function->pci);
}

static void find_unfair_scan(struct machine *machine, const struct function *function)
{
	if (function->mlx4_fair_scan == TRUTH_NO && fact_positive(function->vf_count))
		add_finding(
			machine, function, "mlx4-unfair-vfs", SEVERITY_WARNING,
			"This mlx4_core serves its VFs' commands from the lowest VF up, so the higher ones wait longer.")
			->fix =
			"Run a kernel with commit 79ebfb11fe08 (Linux 5.13) on this host. 'rdmacost bench mr' shows the difference.";
}

void find_driver_faults(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		find_pages_left(machine, function);
		find_refusals(machine, function);
		find_blocked_channels(machine, function);
		find_unfair_scan(machine, function);
		if (is_family(function, "bnxt") && function_has_hardware_rdma(function) &&
		    !function->parent)
			add_finding(
				machine, function, "bnxt-context-no-help", SEVERITY_INFO,
				"Removing bnxt_re will not free the context memory for RoCE: bnxt_en takes it whenever the NIC is RoCE-capable.");
	}
	find_mlx5_settings(machine);
}
