// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "machine/assess/assess.h"

#define WORTH_THE_PRICE (64 * MIB)

enum {
	/* mlx5's ring has at least four descriptors, which at MTU 1500 hold 512 packets. */
	LEAST_ENTRIES_TO_HALVE = 1024,
};

static void find_on_netdev(struct machine *machine, const struct function *function,
			   const struct netdev *netdev)
{
	uint64_t bytes = netdev->ring_bytes.value, channels = netdev->channels.value;
	uint64_t entries = netdev->ring_entries.value;
	AUTO_FREE char *word = text_shell_word(netdev->name);
	AUTO_BUFFER struct buffer savings = { 0 };
	AUTO_BUFFER struct buffer prices = { 0 };
	struct finding *finding;

	if (channels > 1) {
		buffer_printf(&savings, " Each of its %" PRIu64 " channels takes about %s.",
			      channels, format_bytes(bytes / channels).text);
		buffer_puts(&prices, "Fewer channels (ethtool -L) leave receiving to fewer CPUs. ");
	}
	if (entries >= LEAST_ENTRIES_TO_HALVE) {
		buffer_printf(&savings,
			      " Rings of %" PRIu64 " entries, not %" PRIu64
			      ", would give back about %s.",
			      entries / 2, entries, format_bytes(bytes / 2).text);
		buffer_puts(&prices, "Smaller rings drop more packets in a burst. ");
	}
	if (!savings.size)
		return;
	finding = add_finding(machine, function, "rings", SEVERITY_INFO,
			      "The receive rings of %s hold %s (page pools).%s", netdev->name,
			      format_bytes(bytes).text, savings.data);
	finding->bytes = bytes / 2;
	buffer_puts(
		&prices,
		"A change interrupts its IP traffic for a moment, and lasts until the next probe.");
	if (entries >= LEAST_ENTRIES_TO_HALVE) {
		buffer_puts(&prices, " To halve the rings:");
		finding->command = arena_printf(&machine->arena, "ethtool -G %s rx %" PRIu64, word,
						entries / 2);
	}
	finding->fix = arena_strdup(&machine->arena, prices.data);
	finding->at_most = true;
	/* Parking an idle function gives its rings back whole. */
	if (finding->command && finding->bytes >= WORTH_THE_PRICE && !is_idle_function(function))
		finding->comes_back = "of receive rings, at the price of more drops in a burst";
}

void find_rings(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(netdev, &function->netdevs)
			if (netdev->ring_bytes.value >= LARGE_RINGS)
				find_on_netdev(machine, function, netdev);
}
