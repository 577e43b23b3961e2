// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "machine/drivers/mlx5.h"

enum {
	MELLANOX = 0x15b3,
};

#define NVSWITCH_MARK "SW_MNG"
#define HOTPLUG "/sys/devices/platform/MTKP0001:00/pcie_hotplug/hotplug_enabled"

const struct property mlx5_properties[] = {
	[MLX5_PROF_SEL] = { "mlx5_prof_sel", PROPERTY_NUMBER, "mlx5_core's profile",
			    "mlx5_core prof_sel=%s", .of_host = true, .compared = true,
			    .file = "/sys/module/mlx5_core/parameters/prof_sel" },
	[MLX5_MKEY_CACHE_BYTES] = { "mlx5_mkey_cache_bytes", PROPERTY_BYTES,
				    "mlx5's spare memory keys, derived; part of its memory",
				    "about %s of spare memory keys", "MKEY-CACHE",
				    .exported = true },
	[MLX5_MKEY_BYTES] = { "mlx5_mkey_bytes", PROPERTY_BYTES,
			      "mlx5's pooled keys, spare or in use, derived; part of its memory",
			      "about %s of pooled keys in all", "MKEYS", .exported = true },
	[MLX5_ICM_BYTES] = { "mlx5_icm_bytes", PROPERTY_BYTES,
			     "firmware pages of an mlx5 VF; part of its PF's memory",
			     "its PF holds %s for it", "IN-PF", .exported = true },
	[MLX5_HOTPLUG] = { "mlx5_hotplug", PROPERTY_TRUTH,
			   "does hot-plug remove a DGX Spark's card while it has no cable?",
			   "ConnectX hot-plug: %s", .of_host = true, .file = HOTPLUG },
	[MLX5_PAGES_DENIED] = { "mlx5_pages_denied", PROPERTY_NUMBER,
				"pages that mlx5's firmware asked for in vain",
				"%s firmware pages denied", "DENIED", .exported = true,
				.file = DEBUGFS "%s/pages/fw_pages_alloc_failed" },
	{ 0 },
};

static const struct kept_path redaction[] = {
	{ DEBUGFS "*", KEEP_NAMES },
	{ DEBUGFS "*/pages/*" },
	{ DEBUGFS "*/mr_cache/*/cur" },
	{ DEBUGFS "*/mr_cache/*/size" },
	{ DEBUGFS "*/commands/*/failed" },
	{ DEBUGFS "*/commands/*/*failed_mbox_status" },
	{ DEBUGFS "*/commands/*/last_failed_syndrome" },
	{ DEBUGFS "*/lag/state" },
	{ DEBUGFS "*/multi-pf/*", KEEP_FIRST_WORDS },
	{ "/sys/*/infiniband/*/mr_cache/*/cur" },
	{ "/sys/*/infiniband/*/mr_cache/*/size" },
	{ "/sys/*/infiniband/*/fw_pages" },
	{ "/sys/*/sriov/*/paging_control/num_pages" },
	/* The rest of a card's VPD is its part and serial numbers. */
	{ "/sys/*/vpd", KEEP_MARK, NVSWITCH_MARK },
	{ 0 },
};

static struct mlx5_data *data_of(struct function *function)
{
	return function->driver_data;
}

char *mlx5_ask(struct collector *collector, const char *query, const char *device)
{
	char *records = NULL;
	int err = collector_query(collector, &records, "%s/%s", query, device);

	if (err == -ETIMEDOUT || err == -EIO)
		collector_add_gap(collector, query, collector_failure(collector, err));
	return err ? NULL : records;
}

/*
 * A refused allocation is what costs a job. Queries fail all the time, as does the driver's search
 * for device memory, and firmware may turn down the pages that it asked for.
 */
bool mlx5_asks_for_a_resource(const char *command)
{
	return starts_with(command, "CREATE_") ||
	       (starts_with(command, "ALLOC_") && !streq(command, "ALLOC_MEMIC")) ||
	       streq_any(command, "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP");
}

static void add_refusal(struct collector *collector, const char *folder, struct refusal refusal)
{
	WITH_STAKES(collector, STAKES_NONE);
	refusal.command = arena_strdup(collector->arena, refusal.command);
	refusal.syndrome = collector_hex(collector, "%s/last_failed_syndrome", folder);
	*array_push(collector->arena, &collector->machine->refusals) = refusal;
}

/* `failed` also counts timeouts and programs' malformed commands. Old captures have nothing else.
 */
static void read_failed_command(struct collector *collector, struct function *function,
				const char *name)
{
	AUTO_FREE char *folder = xasprintf(DEBUGFS "%s/commands/%s", function->name, name);
	struct fact failed = collector_number(collector, "%s/failed", folder), status, refused;
	AUTO_LISTING struct listing files = { 0 };

	if (!fact_positive(failed))
		return;
	status = collector_number(collector, "%s/last_failed_mbox_status", folder);
	refused = collector_number(collector, "%s/failed_mbox_status", folder);
	if (fact_positive(status))
		add_refusal(collector, folder, (struct refusal){ function, name, refused, status });
	if (status.known && status.value != STATUS_LIMITS_EXCEEDED &&
	    status.value != STATUS_NO_RESOURCES)
		return;
	collector_listing(collector, &files, "%s", folder);
	*array_push(collector->arena, &data_of(function)->failed_commands) =
		(struct failed_command){
			.name = arena_strdup(collector->arena, name),
			.count = refused.known ? refused.value : failed.value,
			.reset_path = listing_has(&files, "reset") ?
					      arena_printf(collector->arena, "%s/reset", folder) :
					      NULL,
		};
}

static void read_failed_commands(struct collector *collector, struct function *function)
{
	AUTO_LISTING struct listing commands = { 0 };

	if (!collector_listing(collector, &commands, DEBUGFS "%s/commands", function->name))
		*array_push(collector->arena, &collector->machine->refusals_unseen) =
			function->name;
	array_for_each_pointer(name, &commands)
		if (mlx5_asks_for_a_resource(name))
			read_failed_command(collector, function, name);
}

/* A member that has no RDMA device of its own serves another's, whose users it cannot see. */
static void tie_to_group(struct collector *collector, struct function *function,
			 enum evidence_id id, const char *text)
{
	collector_add_tie(collector, function, id, VERDICT_BUSY, "%s", text);
	if (!function_has_hardware_rdma(function))
		collector_add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_UNKNOWN,
				  "its RDMA traffic goes through another function's device");
}

/* Only the primary's folder describes the group. Each file starts with a member's address,
 * so one that fails may hide any function's part in it. */
static void read_socket_direct(struct collector *collector, const struct function *primary)
{
	const char **own = TAKE(collector->unseen);
	AUTO_LISTING struct listing files = { 0 };

	collector_listing(collector, &files, DEBUGFS "%s/multi-pf", primary->name);
	array_for_each_pointer(file, &files) {
		AUTO_FREE char *text = NULL;
		struct function *member;

		if ((!streq(file, "primary") && !starts_with(file, "secondary_")) ||
		    collector_read(collector, &text, DEBUGFS "%s/multi-pf/%s", primary->name, file))
			continue;
		member = map_get(&collector->machine->functions_by_name,
				 next_word(&(char *){ text }));
		if (member)
			tie_to_group(
				collector, member, EVIDENCE_SOCKET_DIRECT,
				arena_printf(
					collector->arena,
					"in the Socket Direct group of %s, with one netdev for all",
					primary->name));
	}
	collector->unseen = own;
}

static void read_groups(struct collector *collector, struct function *function)
{
	bool switchdev = false, multiport = false;

	array_for_each(aux, &function->aux_devices) {
		switchdev |= strstr(aux->name, "-rep.") != NULL;
		multiport |= strstr(aux->name, ".multiport.") != NULL;
	}
	if (streq(collector_text(collector, DEBUGFS "%s/lag/state", function->name), "active"))
		tie_to_group(collector, function, EVIDENCE_LAG,
			     "a member of an active hardware LAG");
	if (multiport)
		tie_to_group(collector, function, EVIDENCE_MULTIPORT,
			     "a port of another function's RDMA device");
	if (switchdev)
		collector_add_tie(collector, function, EVIDENCE_SWITCHDEV, VERDICT_BUSY,
				  "in switchdev mode, with representors and offloads");
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (!switchdev && rdma->ports.count > 1 &&
		    streq(rdma->ports.items[0].link_layer, "Ethernet"))
			collector_add_tie(collector, function, EVIDENCE_MULTIPORT, VERDICT_BUSY,
					  "%s has other functions as its ports", rdma->name);
	read_socket_direct(collector, function);
}

/* The bridge to an HGX board's NVSwitches is an InfiniBand function with this mark in its VPD. */
static void read_nvswitch_mark(struct collector *collector, struct function *function)
{
	AUTO_BUFFER struct buffer vpd = { 0 };

	/* VPD is slow to read, so a function that is plainly Ethernet is spared. */
	array_for_each_pointer(rdma, &function->rdma_devices)
		array_for_each(port, &rdma->ports)
			if (streq(port->link_layer, "Ethernet"))
				return;
	if (collector_read_bytes(collector, &vpd, "%s/vpd", function->path) ||
	    !memmem(vpd.data, vpd.size, NVSWITCH_MARK, strlen(NVSWITCH_MARK)))
		return;
	collector_add_tie(collector, function, EVIDENCE_NVSWITCH, VERDICT_BUSY,
			  "it manages the NVSwitches of this board");
	collector_add_tie(collector, function, EVIDENCE_RDMA_SHARED, VERDICT_BUSY,
			  "the NVSwitch fabric manager needs its RDMA device");
}

static void read_health(struct collector *collector, struct function *function, bool in_debugfs)
{
	WITH_STAKES(collector, STAKES_NONE);

	if (in_debugfs)
		collector_property(collector, &mlx5_properties[MLX5_PAGES_DENIED], function);
	if (collector->figures_only || collector->use_only)
		return;
	read_failed_commands(collector, function);
	if (function->kind == FUNCTION_PHYSICAL && !function->guest_vf)
		mlx5_read_keys(collector, function);
}

static void collect_function(struct collector *collector, struct function *function)
{
	function->driver_data = arena_new(collector->arena, struct mlx5_data);
	read_health(collector, function, mlx5_read_pages(collector, function));
	if (collector->figures_only || function->kind != FUNCTION_PHYSICAL)
		return;
	read_groups(collector, function);
	read_nvswitch_mark(collector, function);
}

static void collect_host(struct collector *collector)
{
	collector_property(collector, &mlx5_properties[MLX5_PROF_SEL], NULL);
}

/* Only a DGX Spark has that driver. A card that is parked is still on the bus. */
static void collect_absent(struct collector *collector)
{
	const char *arch = collector->machine->system.arch;

	array_for_each_pointer(function, &collector->machine->functions)
		if (function->vendor_id.value == MELLANOX)
			return;
	if (!arch || streq(arch, "aarch64"))
		collector_property(collector, &mlx5_properties[MLX5_HOTPLUG], NULL);
}

extern const struct walker mlx5_walker;

const struct nic_driver mlx5_driver = {
	.family = "mlx5",
	.pci_drivers = WORDS("mlx5_core", "mlx5_core.sf"),
	.rdma_module = "mlx5_ib",
	.vf_ids = (const uint16_t[]){ 0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e,
				      0xa2d3, 0 },
	.listed_without_rdma = true,
	.idle_owner = "mlx5_ib",
	/* Netlink has one byte for a type, so on older kernels the UMR QP's reads as SMI. */
	.idle_qp_types = WORDS("SMI", "GSI", "UD", "DRIVER"),
	/* Each `ip link set up` adds one to both carrier counts, with or without a cable. */
	.link_loss_statistic = "link_down_events_phy",
	.collect_host = collect_host,
	.collect_function = collect_function,
	.collect_absent = collect_absent,
	.find_absent = mlx5_find_absent,
	.tables = { "mlx5 firmware pages and their slack", "firmware",
		    .walker = WALKER(mlx5_walker) },
	.properties = mlx5_properties,
	.redaction = redaction,
	.find_on_host = mlx5_find_on_host,
	.find_on_function = mlx5_find_on_function,
};
