// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What others have published about irdma's cost for one function. docs/weighing.md has the sources.
 */
#include "machine/drivers/irdma_estimate.h"

#include "base/text.h"

#define MB UINT64_C(1000000)
#define PARAMETERS "/sys/module/irdma/parameters/"

struct range {
	uint64_t low, high; /* no upper end is 0 */
	const char *source;
};

static const struct chip {
	const char *pci_driver;
	struct range in_tree, intel;
	/* Intel's build has a parameter for the number of QPs. Its figures stop at this setting. */
	const char *selector;
	uint64_t last_published;
} chips[] = {
	{ "i40e",
	  { 5000 * MB / 4, 6000 * MB / 2,
	    "a public report of 5 to 6 GB for an X722's two to four functions with in-tree irdma" },
	  { 51 * MB, 160 * MB,
	    "Intel's README for its own irdma build on an X722, 252 to 1020 QPs" },
	  "gen1_limits_sel",
	  1 },
	{ "ice",
	  { 4 * GIB / 4, 4 * GIB,
	    "a public report of about 4 GiB for a host's one to four functions with in-tree irdma" },
	  { 55 * MB, 210 * MB,
	    "Intel's README for its own irdma build on an E810, 508 to 4092 QPs" },
	  "limits_sel",
	  3 },
};

static struct range intel_range(struct collector *collector, const struct chip *chip)
{
	struct range range = chip->intel;

	if (collector_number(collector, PARAMETERS "%s", chip->selector).value <=
	    chip->last_published)
		return range;
	return (struct range){ range.high, 0,
			       arena_printf(collector->arena, "%s; %s asks for more than that",
					    range.source, chip->selector) };
}

static struct range published_range(struct collector *collector, const struct function *function,
				    const struct chip *chip)
{
	/* irdma's own build counts: Intel's Ethernet driver also works below the in-tree irdma. */
	switch (function->rdma_in_tree) {
	case TRUTH_YES:
		return chip->in_tree;
	case TRUTH_NO:
		return intel_range(collector, chip);
	default:
		return (struct range){ chip->intel.low, chip->in_tree.high,
				       arena_printf(
					       collector->arena,
					       "the driver build is unknown, so from %s, to %s",
					       chip->intel.source, chip->in_tree.source) };
	}
}

void irdma_estimate(struct collector *collector, struct function *function)
{
	if (!function_has_hardware_rdma(function) && !function->rdma_hidden && !function->unbinding)
		return;
	for (const struct chip *chip = chips; chip < chips + ARRAY_SIZE(chips); chip++) {
		struct range range;

		if (!streq(function->driver, chip->pci_driver))
			continue;
		range = published_range(collector, function, chip);
		*array_push(collector->arena, &function->memory.readings) = (struct reading){
			.method = METHOD_ESTIMATE,
			.bytes = fact_unknown("irdma has no counter"),
			.low = fact_known(range.low, range.source),
			.high = range.high ? fact_known(range.high, range.source) :
					     fact_unknown("no figure is published"),
			.source = range.source,
		};
	}
}
