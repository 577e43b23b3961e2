// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The pages that mlx5 has lent to firmware, and for whom. */
#include <errno.h>
#include <inttypes.h>

#include "base/units.h"
#include "machine/drivers/mlx5.h"

#define FIRMWARE_PAGE (4 * KIB) /* whatever the host's page size */

enum {
	MOST_VFS = 65535,
};

static struct fact in_bytes(struct collector *collector, struct fact pages, const char *source)
{
	if (pages.known && pages.value > UINT32_MAX)
		return fact_unknown(collector_failure(collector, -EINVAL));
	return pages.known ? fact_known(pages.value * FIRMWARE_PAGE, source) : pages;
}

static void add_part(struct collector *collector, struct function *function, const char *name,
		     uint64_t bytes)
{
	*array_push(collector->arena, &function->memory.parts) =
		(struct part){ name, METHOD_COUNTER, bytes };
}

static const char *why_no_counter(struct collector *collector, struct fact total)
{
	AUTO_LISTING struct listing entries = { 0 };

	if (!streq(total.note, collector_failure(collector, -ENOENT)) ||
	    !collector->machine->system.complete)
		return arena_printf(collector->arena, "mlx5's firmware-page counter: %s",
				    total.note);
	WITH_STAKES(collector, STAKES_NONE);
	if (collector_list(collector, &entries, "/sys/kernel/debug") || !entries.count)
		return "debugfs is not mounted on /sys/kernel/debug";
	return "this mlx5 has no firmware-page counter (it came with Linux 5.18)";
}

/* The per-type counters are shares of the total, never additions to it. */
static void split_by_type(struct collector *collector, struct function *function, uint64_t total)
{
	static const char *const types[] = { "vfs", "sfs", "ec_vfs", "host_pf", "spfs" };
	struct fact shares[ARRAY_SIZE(types)] = { 0 };
	AUTO_LISTING struct listing files = { 0 };
	uint64_t own = total;
	bool sound = true;

	collector_listing(collector, &files, DEBUGFS "%s/pages", function->name);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		AUTO_FREE char *file = xasprintf("fw_pages_%s", types[i]);

		if (!listing_has(&files, file))
			continue;
		shares[i] =
			collector_number(collector, DEBUGFS "%s/pages/%s", function->name, file);
		sound &= shares[i].known && !__builtin_sub_overflow(own, shares[i].value, &own);
		if (streq(types[i], "host_pf") && fact_positive(shares[i]))
			collector_add_tie(collector, function, EVIDENCE_DPU_HOST, VERDICT_BUSY,
					  "it serves the PF of the host that this DPU is in");
	}
	if (!sound)
		return;
	add_part(collector, function, "own", own * FIRMWARE_PAGE);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (shares[i].value)
			add_part(collector, function, types[i], shares[i].value * FIRMWARE_PAGE);
}

static struct fact icm_in(struct collector *collector, const struct record *record)
{
	struct fact pages = { 0 };

	pages.known = record_get_number(record, "pages", &pages.value);
	return in_bytes(collector, pages, "devlink's icm_consumption");
}

/*
 * The function's own figure. With `of_vfs`, also those of the VFs that have a port on its switch.
 * NVIDIA's driver (25.07, 25.10) gives the function's limit under the same name.
 */
static struct fact read_icm(struct collector *collector, const struct function *function,
			    struct fact *of_vfs)
{
	AUTO_FREE char *records = NULL;
	struct fact own = { 0 };
	struct record record;
	uint64_t vf;

	if (!function->pci || function->driver_in_tree != TRUTH_YES || collector->use_only ||
	    function->unbinding)
		return own;
	records = mlx5_ask(collector, "devlink-icm", function->pci);
	for (char *cursor = records; record_next(&cursor, &record);) {
		if (!record_get(&record, "vf"))
			own = icm_in(collector, &record);
		else if (of_vfs && record_get_number(&record, "vf", &vf) &&
			 vf < function->vf_count.value)
			of_vfs[vf] = icm_in(collector, &record);
	}
	return own;
}

static int compare_shares(const void *left, const void *right)
{
	const struct vf_share *a = left, *b = right;

	if (a->bytes.value != b->bytes.value)
		return a->bytes.value > b->bytes.value ? -1 : 1;
	return strcmp(a->pci, b->pci);
}

/* NVIDIA's own driver counts them, on Ethernet. */
static bool read_paging_control(struct collector *collector, const struct function *pf,
				struct fact *of_vfs)
{
	for (uint64_t vf = 0; vf < pf->vf_count.value; vf++) {
		struct fact pages = collector_number(
			collector, "%s/sriov/%" PRIu64 "/paging_control/num_pages", pf->path, vf);

		if (!pages.known)
			return vf;
		of_vfs[vf] = in_bytes(collector, pages, "the PF's paging_control");
	}
	return true;
}

static void read_vf_shares(struct collector *collector, struct function *pf)
{
	AUTO_FREE struct fact *of_vfs = xcalloc(pf->vf_count.value, sizeof(*of_vfs));

	/* What cannot tell the PF's figure cannot tell a VF's, so the VFs are spared the question.
	 */
	if (!read_paging_control(collector, pf, of_vfs) && !read_icm(collector, pf, of_vfs).known)
		return;
	for (uint64_t i = 0; i < pf->vf_count.value; i++) {
		const char *pci = collector_link_name(collector, "%s/virtfn%" PRIu64, pf->path, i);
		struct function *vf = map_get(&collector->machine->functions_by_name, pci);

		if (vf && !of_vfs[i].known && vf->nic == &mlx5_driver)
			of_vfs[i] = read_icm(collector, vf, NULL);
		if (!pci || !of_vfs[i].known)
			continue;
		*array_push(collector->arena, &pf->vf_shares) = (struct vf_share){ pci, of_vfs[i] };
		if (vf)
			property_set(collector->arena, &mlx5_properties[MLX5_ICM_BYTES], vf,
				     of_vfs[i]);
	}
	array_sort(&pf->vf_shares, compare_shares);
}

/* Without debugfs, a PF's own share is known only if that of each function that it serves is. */
static void split_by_vf(struct collector *collector, struct function *function, uint64_t total)
{
	uint64_t vfs = 0;

	array_for_each(share, &function->vf_shares)
		vfs += share->bytes.value;
	array_for_each_pointer(child, &function->children)
		if (child->kind == FUNCTION_SUB)
			return;
	if (!function->vf_count.known || function->vf_shares.count != function->vf_count.value ||
	    vfs > total)
		return;
	add_part(collector, function, "own", total - vfs);
	if (vfs)
		add_part(collector, function, "vfs", vfs);
}

/* The same count as debugfs has, for anyone to read, on any kernel and in NVIDIA's own driver. */
static struct fact read_sysfs_total(struct collector *collector, const struct function *function)
{
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (!rdma->software_driver)
			return collector_number(collector, "%s/fw_pages", rdma->path);
	return fact_unknown(NULL);
}

static void read_lent(struct collector *collector, struct function *function)
{
	WITH_STAKES(collector, STAKES_NONE);

	if (collector->figures_only || collector->use_only)
		return;
	if (function->guest_vf)
		property_set(collector->arena, &mlx5_properties[MLX5_ICM_BYTES], function,
			     read_icm(collector, function, NULL));
	else if (fact_positive(function->vf_count) && function->vf_count.value <= MOST_VFS)
		read_vf_shares(collector, function);
}

static struct fact read_without_debugfs(struct collector *collector, struct function *function)
{
	WITH_STAKES(collector, STAKES_NONE);
	struct fact bytes = in_bytes(collector, read_sysfs_total(collector, function),
				     "mlx5 firmware pages, from sysfs");

	if (bytes.known)
		split_by_vf(collector, function, bytes.value);
	else if (function->kind == FUNCTION_PHYSICAL && !function->guest_vf)
		return read_icm(collector, function, NULL);
	return bytes;
}

bool mlx5_read_pages(struct collector *collector, struct function *function)
{
	struct fact total = in_bytes(
		collector,
		collector_number(collector, DEBUGFS "%s/pages/fw_pages_total", function->name),
		"mlx5 firmware pages");
	struct reading *reading = array_push(collector->arena, &function->memory.readings);

	read_lent(collector, function);
	if (total.known)
		split_by_type(collector, function, total.value / FIRMWARE_PAGE);
	reading->method = METHOD_COUNTER;
	reading->bytes = total.known ? total : read_without_debugfs(collector, function);
	if (!reading->bytes.known) {
		reading->source = "mlx5 firmware pages";
		reading->bytes = fact_unknown(why_no_counter(collector, total));
		return false;
	}
	reading->source = reading->bytes.note;
	/* It leaves out the rings, the driver's own structures, and the slack in larger host pages.
	 */
	reading->low = reading->bytes;
	return total.known;
}
