// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/units.h"
#include "machine/drivers/mlx5.h"

/* A PF takes 100 to 300 MiB at probe. */
#define LEFT_BEHIND (1 * GIB)
#define CRITICAL_LEFT_BEHIND (8 * GIB)
/* Twice the default limits of the mkey cache's buckets, at 8 bytes an entry. */
#define FULL_MKEY_CACHE (94 * MIB + MIB / 2)
#define SOME_FOR_VFS (64 * MIB)

enum {
	PROFILE_WITH_PREFILL = 2,
	MOST_VFS_NAMED = 3,
};

static const struct mlx5_data *data_of(const struct function *function)
{
	return function->driver_data;
}

static void find_pages_left(struct machine *machine, const struct function *function)
{
	const struct use *use = &function->use;
	AUTO_FREE char *word = text_shell_word(function->name);
	struct finding *finding;
	uint64_t own = function_counter_part(function, "own");
	bool in_doubt = use_evidence(use, EVIDENCE_RDMA_USERS_UNKNOWN);

	/* Flow tables and kernel users hold such amounts with good reason. */
	if (own < LEFT_BEHIND || use_evidence(use, EVIDENCE_RDMA_PROCESS) ||
	    use_evidence(use, EVIDENCE_RDMA_OPEN_FILE) ||
	    (in_doubt && !function_has_no_context(function)) ||
	    use_evidence(use, EVIDENCE_RDMA_HIDDEN) || use_evidence(use, EVIDENCE_SWITCHDEV))
		return;
	finding = add_finding(machine, function, "firmware-pages-left",
			      own >= CRITICAL_LEFT_BEHIND ? SEVERITY_CRITICAL : SEVERITY_WARNING,
			      "Firmware holds %s for it, and no process is left that uses it.%s",
			      format_bytes(own).text,
			      in_doubt || use_evidence(use, EVIDENCE_RDMA_KERNEL_USER) ?
				      " Its kernel users may account for some." :
				      "");
	finding->bytes = own;
	finding->fix =
		"Firmware returns pages when it chooses, or when the driver is reloaded. Drain the node first, as its links drop:";
	finding->command = arena_printf(&machine->arena, "devlink dev reload %s/%s",
					function->pci ? "pci" : "auxiliary", word);
	/* Parking an idle function gives the same pages back, and more. */
	if (!is_idle_function(function))
		finding->comes_back =
			"of firmware pages that jobs left behind, once the node is drained";
	finding->at_most = true;
}

static void find_vf_pages(struct machine *machine, const struct function *function)
{
	uint64_t vfs = function_counter_part(function, "vfs");
	AUTO_BUFFER struct buffer largest = { 0 };
	struct finding *finding;

	if (vfs < SOME_FOR_VFS)
		return;
	for (size_t i = 0; i < MIN(function->vf_shares.count, MOST_VFS_NAMED); i++)
		buffer_printf(&largest, "%s%s for %s", i ? ", " : ", most of all ",
			      format_bytes(function->vf_shares.items[i].bytes.value).text,
			      function->vf_shares.items[i].pci);
	finding = add_finding(
		machine, function, "vf-pages",
		vfs >= MUCH_FOR_VFS ? SEVERITY_WARNING : SEVERITY_INFO,
		"%s of its %s of firmware pages is held for its VFs%s. What a guest or a container registers through a VF costs this host, and counts against none of their limits.",
		format_bytes(vfs).text,
		format_bytes(memory_reading(&function->memory, METHOD_COUNTER)->bytes.value).text,
		buffer_text(&largest));
	finding->bytes = vfs;
	finding->fix =
		"Leave room for it on the host, or have the VFs' users register less, or in huge pages. Dropping the PF's own RDMA gives none of it back.";
}

static bool is_locked_down(const struct machine *machine)
{
	return streq_any(machine->system.lockdown, "integrity", "confidentiality");
}

#define WHICH_LIMIT \
	"A job may have hit a device limit. last_failed_syndrome, beside each count under commands/ in mlx5's debugfs, tells the vendor which. "

static void find_refusals(struct machine *machine, const struct function *function)
{
	AUTO_BUFFER struct buffer commands = { 0 };
	AUTO_BUFFER struct buffer resets = { 0 };
	struct finding *finding;

	array_for_each(command, &data_of(function)->failed_commands) {
		AUTO_FREE char *reset =
			command->reset_path ? text_shell_word(command->reset_path) : NULL;

		buffer_join(&commands, ", ", "%s %" PRIu64 " time%s", command->name, command->count,
			    plural(command->count));
		if (reset && !is_locked_down(machine))
			buffer_join(&resets, " ", "%s", reset);
	}
	if (!commands.size)
		return;
	finding =
		add_finding(machine, function, "firmware-refusing-commands", SEVERITY_WARNING,
			    "Since the driver was bound, firmware has refused %s.", commands.data);
	if (!resets.size) {
		finding->fix = WHICH_LIMIT "The counts last until the driver is unbound.";
		return;
	}
	finding->fix = WHICH_LIMIT "Then clear the counts:";
	finding->command = arena_printf(&machine->arena, "echo 0 | tee %s", resets.data);
}

static void find_pages_denied(struct machine *machine, const struct function *function)
{
	struct fact denied = property_get(&mlx5_properties[MLX5_PAGES_DENIED], function).fact;

	if (fact_positive(denied))
		add_finding(machine, function, "firmware-pages-denied", SEVERITY_WARNING,
			    "Since the driver was bound, the host had no memory for %" PRIu64
			    " page%s that firmware asked for.",
			    denied.value, plural(denied.value))
			->fix = "Free memory on the function's NUMA node.";
}

#define TRIM "until the next probe, at the price of slower memory registration"

/* Over all PFs that have a cache. */
struct keys {
	size_t functions;
	enum mkey_cache where;
	struct fact spare, all;
	uint64_t most_spare; /* if the cache is as prof_sel=2 fills it */
};

static void add_property(struct fact *sum, enum mlx5_property which,
			 const struct function *function)
{
	struct fact bytes = property_get(&mlx5_properties[which], function).fact;

	sum->known &= bytes.known;
	sum->value = add_saturating(sum->value, bytes.value);
}

static void count_keys(struct keys *keys, const struct function *function)
{
	struct fact pages = memory_reading(&function->memory, METHOD_COUNTER)->bytes;

	keys->functions++;
	keys->where = data_of(function)->mkey_cache;
	add_property(&keys->spare, MLX5_MKEY_CACHE_BYTES, function);
	add_property(&keys->all, MLX5_MKEY_BYTES, function);
	keys->most_spare += pages.known ? MIN(pages.value, FULL_MKEY_CACHE) : FULL_MKEY_CACHE;
}

static void find_mkey_cache(struct machine *machine, const struct keys *keys, bool prefills)
{
	uint64_t spare = keys->spare.known ? keys->spare.value : prefills ? keys->most_spare : 0;
	uint64_t all = keys->all.known ? MAX(keys->all.value, spare) : spare;
	enum mkey_cache where = keys->where;
	struct finding *finding;

	if (all < MIB)
		return;
	finding = add_finding(
		machine, NULL, "mlx5-mkey-cache", SEVERITY_INFO,
		"mlx5_ib keeps memory keys for reuse: %s %s on %zu PF%s, %s (derived; part of the firmware pages, not on top).",
		keys->spare.known ? "about" : "up to", format_bytes(all).text, keys->functions,
		plural(keys->functions),
		all > spare ? arena_printf(&machine->arena, "of which %s is spare",
					   format_bytes(spare).text) :
			      "all spare");
	if (spare < MIB)
		return;
	if (where == MKEY_CACHE_POOLS) {
		finding->fix = "Spare keys age out by themselves, unless their pool is pinned.";
	} else if (where == MKEY_CACHE_SYSFS) {
		finding->fix = "Trim it " TRIM ":";
		finding->command = "echo 0 | tee /sys/class/infiniband/*/mr_cache/*/limit";
	} else if (is_locked_down(machine)) {
		finding->fix = "Lockdown bars trimming the cache through debugfs.";
	} else {
		finding->fix = machine->system.lockdown ? "Trim it " TRIM ":" :
							  "Unless lockdown bars it, trim it " TRIM
							  ":";
		finding->command = "echo 0 | tee /sys/kernel/debug/mlx5/*/mr_cache/*/limit";
	}
}

void mlx5_find_on_host(struct machine *machine)
{
	struct fact profile = property_get(&mlx5_properties[MLX5_PROF_SEL], &machine->system).fact;
	struct keys keys = { .spare = fact_known(0, NULL), .all = fact_known(0, NULL) };
	bool prefills = profile.known && profile.value == PROFILE_WITH_PREFILL;
	size_t physical = 0;

	array_for_each_pointer(function, &machine->functions) {
		if (function->nic != &mlx5_driver || function->kind != FUNCTION_PHYSICAL ||
		    function->guest_vf || !machine_shows(machine, function))
			continue;
		physical++;
		if (function_has_hardware_rdma(function) && data_of(function)->mkey_cache)
			count_keys(&keys, function);
	}
	prefills &= keys.functions && keys.where != MKEY_CACHE_POOLS;
	find_mkey_cache(machine, &keys, prefills);
	if (prefills)
		add_finding(machine, NULL, "mlx5-prof-sel", SEVERITY_INFO,
			    "prof_sel=2 fills the cache of memory keys at every probe.")
			->fix =
			"Boot with mlx5_core.prof_sel=0, at the price of slower registration and firmware's own QP limit; 1 caps QPs at 4096. Both work under lockdown.";
	if (physical)
		add_finding(
			machine, NULL, "mlx5-tuning-no-help", SEVERITY_INFO,
			"mlx5 takes its firmware pages at probe, wired or not, and tuning gives none of them back. The rings of a netdev that is up come on top, and grow with its channels, ring size and MTU.");
}

void mlx5_find_on_function(struct machine *machine, const struct function *function)
{
	find_pages_left(machine, function);
	find_vf_pages(machine, function);
	find_refusals(machine, function);
	mlx5_find_logged_refusals(machine, function);
	find_pages_denied(machine, function);
}

void mlx5_find_absent(struct machine *machine)
{
	if (fact_positive(property_get(&mlx5_properties[MLX5_HOTPLUG], &machine->system).fact))
		add_finding(
			machine, NULL, "card-unplugged", SEVERITY_INFO,
			"No ConnectX function shows, and hot-plug is on: it removes the card from the PCI bus while no cable is in. The card then holds no memory.")
			->fix = "Plug a cable in, and the card comes back.";
}
