// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The buffers in each netdev's receive rings, where its driver takes them from page pools. */
#include <errno.h>
#include <inttypes.h>

#include "base/units.h"
#include "machine/collect/collector.h"

static void take_pool(const struct map *netdevs, const struct record *record)
{
	struct netdev *netdev = map_get(netdevs, record_get(record, "index"));
	uint64_t bytes;

	if (netdev && record_is(record, "pool") && record_get_number(record, "bytes", &bytes) &&
	    bytes <= UINT32_MAX * KIB)
		netdev->ring_bytes =
			fact_known(add_saturating(netdev->ring_bytes.value, bytes), "page pools");
}

static void read_queues(struct collector *collector, struct netdev *netdev)
{
	AUTO_FREE char *records = NULL;
	struct record record;

	if (collector_query(collector, &records, "queues/%s", netdev->name) ||
	    !record_next(&(char *){ records }, &record))
		return;
	netdev->channels.known = record_get_number(&record, "receiving", &netdev->channels.value) ||
				 record_get_number(&record, "channels", &netdev->channels.value);
	netdev->ring_entries.known = record_get_number(&record, "rx", &netdev->ring_entries.value);
}

/* The netdev of a Socket Direct card has the rings of two functions. */
static bool rings_are_its_own(const struct function *function)
{
	array_for_each(tie, &function->ties)
		if (tie->id == EVIDENCE_SOCKET_DIRECT)
			return false;
	/* A subfunction maps through its PF, and so is in that one's I/O page table. */
	return function->pci;
}

/* Rings alone would say "at least 3 MiB" of a function whose real figure needs root. */
static void add_reading(struct collector *collector, struct function *function)
{
	struct memory *memory = &function->memory;
	const struct reading *base = memory_live_reading(memory);
	struct reading combined = { METHOD_COMBINED };
	struct part base_part;
	uint64_t rings = 0;

	array_for_each_pointer(netdev, &function->netdevs)
		rings = add_saturating(rings, netdev->ring_bytes.value);
	if (!rings || !base || !rings_are_its_own(function))
		return;
	base_part = (struct part){ method_name(base->method), METHOD_COMBINED, base->bytes.value };
	combined.source = arena_printf(collector->arena, "%s, and its netdevs' page pools",
				       base->source ?: base_part.name);
	combined.bytes = fact_known(add_saturating(base_part.bytes, rings), combined.source);
	combined.low = combined.bytes;
	*array_push(collector->arena, &memory->readings) = combined;
	*array_push(collector->arena, &memory->parts) = base_part;
	*array_push(collector->arena, &memory->parts) =
		(struct part){ "rings", METHOD_COMBINED, rings };
}

void collect_rings(struct collector *collector)
{
	CLEANUP(map_release) struct map by_index = { 0 };
	AUTO_FREE char *records = NULL;
	struct record record;
	int err;

	array_for_each_pointer(function, &collector->machine->functions)
		array_for_each_pointer(netdev, &function->netdevs)
			if (netdev->up == TRUTH_YES && netdev->index.known)
				map_put(&by_index,
					arena_printf(collector->arena, "%" PRIu64,
						     netdev->index.value),
					netdev);
	if (!by_index.count)
		return;
	err = collector_query(collector, &records, "page-pools");
	if (err && err != -EOPNOTSUPP && err != -ENODATA && err != -ENOENT)
		collector_add_gap(collector, "the page pools", collector_failure(collector, err));
	for (char *cursor = records; !err && record_next(&cursor, &record);)
		take_pool(&by_index, &record);
	array_for_each_pointer(function, &collector->machine->functions) {
		array_for_each_pointer(netdev, &function->netdevs)
			if (netdev->ring_bytes.value >= LARGE_RINGS)
				read_queues(collector, netdev);
		add_reading(collector, function);
	}
}
