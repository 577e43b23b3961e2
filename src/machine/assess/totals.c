// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "machine/assess/assess.h"

/* A range has an end only if every range in it has. */
static struct fact add_end(struct fact sum, struct fact end, bool first)
{
	if (!end.known || !(first || sum.known))
		return fact_unknown(NULL);
	return fact_known(add_saturating(sum.value, end.value), NULL);
}

/* A shared table stands for its devices if they are all ours, and it knows more than they do. */
static void count_shared_table(struct machine *machine, struct io_reach *reach)
{
	struct totals *totals = &machine->totals;
	uint64_t apart = 0;

	reach->in_totals = false;
	array_for_each_pointer(pci, &reach->devices) {
		const struct function *function = map_get(&machine->functions_by_name, pci);

		if (!function || function->memory.reach != reach ||
		    !machine_shows(machine, function))
			return;
		apart = add_saturating(apart, function->memory.best.bytes.value);
	}
	if (!io_reach_is_shared(reach) || reach->bytes.value <= apart)
		return;
	reach->in_totals = totals->lower_bound = true;
	totals->known_bytes = add_saturating(totals->known_bytes, reach->bytes.value);
}

static void count_memory(struct totals *totals, const struct function *function)
{
	const struct reading *best = &function->memory.best;

	totals->tableless_functions += function->holds_no_tables;
	if (memory_is_in_shared_total(&function->memory)) {
		totals->known_functions++;
		return;
	}
	if (best->bytes.known) {
		totals->known_bytes = add_saturating(totals->known_bytes, best->bytes.value);
		totals->known_functions++;
		totals->lower_bound |= reading_is_lower_bound(best);
		return;
	}
	if (function_is_parked_whole(function))
		return;
	totals->unknown_functions++;
	if (best->method == METHOD_ESTIMATE) {
		bool first = !totals->estimated_functions++;

		totals->estimate_low = add_end(totals->estimate_low, best->low, first);
		totals->estimate_high = add_end(totals->estimate_high, best->high, first);
	}
}

static void count_reclaimable(struct machine *machine, struct reclaimable *reclaimable,
			      const struct function *function, struct reading reading)
{
	struct reading *sum = &reclaimable->estimate;
	bool first = !reclaimable->functions.count;

	if (reading.method == METHOD_ESTIMATE && (first || sum->method))
		*sum = (struct reading){ METHOD_ESTIMATE,
					 .low = add_end(sum->low, reading.low, first),
					 .high = add_end(sum->high, reading.high, first) };
	else
		*sum = (struct reading){ METHOD_UNKNOWN };
	*array_push(&machine->arena, &reclaimable->functions) = function;
	reclaimable->known_bytes = add_saturating(reclaimable->known_bytes, reading.bytes.value);
	reclaimable->methods |= reading.bytes.known ? 1U << reading.method : 0;
	reclaimable->unknown_functions += !reading.bytes.known;
	reclaimable->lower_bound |= !reading.bytes.known || reading_is_lower_bound(&reading);
}

static bool can_be_parked(const struct function *function)
{
	return function->can_park == PARKED_FUNCTION;
}

/* A shared table comes back if all its functions go. The first of them then stands for it. */
static struct reading idle_reading(const struct machine *machine, const struct function *function)
{
	const struct io_reach *reach = function->memory.reach;
	struct fact bytes;

	if (!memory_is_in_shared_total(&function->memory))
		return function->memory.best;
	array_for_each_pointer(pci, &reach->devices)
		if (!can_be_parked(map_get(&machine->functions_by_name, pci)))
			return function->memory.best;
	bytes = streq(function->name, reach->devices.items[0]) ? reach->bytes : fact_known(0, NULL);
	return (struct reading){ METHOD_IOMMU_TABLE, bytes, .low = bytes };
}

static const char *command_naming(struct machine *machine, const char *command,
				  const struct reclaimable *reclaimable)
{
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_puts(&text, command);
	array_for_each_pointer(function, &reclaimable->functions)
		buffer_printf(&text, " %s", function->pci);
	return arena_strdup(&machine->arena, text.data);
}

static bool bare_reclaim_takes_all(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->totals.idle.functions)
		if (use_evidence(&function->use, EVIDENCE_ADMIN_DOWN) ||
		    use_evidence(&function->use, EVIDENCE_HAD_LINK))
			return false;
	return !machine->has_selection;
}

static void count_saving(struct totals *totals, const struct function *function)
{
	const struct reading *saving = &function->saving;

	if (!function->parked)
		return;
	totals->saved_bytes = add_saturating(totals->saved_bytes, saving->bytes.value);
	totals->saving_functions += saving->bytes.known;
	totals->saves_more |= !saving->bytes.known || reading_is_lower_bound(saving);
}

/* Each estimate fits the host by itself, but their upper ends need not all hold at once. */
static void cap(struct fact *high, struct fact room)
{
	if (high->known && room.known)
		high->value = MIN(high->value, room.value);
}

static void relate_to_host(struct totals *totals, struct fact unexplained)
{
	cap(&totals->estimate_high, unexplained);
	cap(&totals->idle.estimate.high, unexplained);
	cap(&totals->unused_rdma.estimate.high, unexplained);
	/* A measurement takes in slab and vmalloc too, which /proc/meminfo does explain. */
	if (unexplained.known && (totals->known_functions || !totals->unknown_functions))
		totals->explained_bytes =
			fact_known(MIN(totals->known_bytes, unexplained.value), NULL);
}

void sum_totals(struct machine *machine)
{
	struct totals *totals = &machine->totals;

	*totals = (struct totals){ 0 };
	array_for_each_pointer(reach, &machine->reaches)
		count_shared_table(machine, reach);
	array_for_each_pointer(function, &machine->functions) {
		if (!machine_shows(machine, function))
			continue;
		count_memory(totals, function);
		count_saving(totals, function);
		if (can_be_parked(function))
			count_reclaimable(machine, &totals->idle, function,
					  idle_reading(machine, function));
		else if (function->can_park == PARKED_RDMA_ONLY)
			count_reclaimable(machine, &totals->unused_rdma, function,
					  function_rdma_reading(function));
	}
	relate_to_host(totals, machine->system.unexplained_bytes);
	if (totals->idle.functions.count)
		totals->idle.command =
			bare_reclaim_takes_all(machine) ?
				"rdmacost reclaim" :
				command_naming(machine, "rdmacost reclaim", &totals->idle);
	if (totals->unused_rdma.functions.count)
		totals->unused_rdma.command = command_naming(
			machine, "rdmacost reclaim --rdma-only", &totals->unused_rdma);
}

static bool sees_all_processes(const struct system *system, const struct function *function)
{
	return !system->holders_unseen && !system->rdma_objects_unseen && !function->rdma_hidden &&
	       function->rdma_devices.count &&
	       (function->use.rdma != VERDICT_UNKNOWN ||
		(!system->use_unseen && !function->use_unseen &&
		 function_has_no_context(function)));
}

static void note_process(struct arena *arena, struct map *seen, const struct process *process)
{
	if (process)
		map_put(seen, arena_printf(arena, "%" PRIu64, process->pid), seen);
}

static size_t count_processes(struct arena *arena, const struct function *function)
{
	CLEANUP(map_release) struct map seen = { 0 };

	array_for_each_pointer(device, &function->rdma_devices) {
		array_for_each(objects, &device->objects)
			note_process(arena, &seen, objects->process);
		array_for_each(holder, &device->holders)
			note_process(arena, &seen, holder->process);
	}
	return seen.count;
}

static enum parked way_to_park(const struct function *function)
{
	/* reclaim passes over one that is half parked. Its finding has the way. */
	if (is_idle_function(function) && function->parked != PARKED_RDMA_ONLY)
		return PARKED_FUNCTION;
	return has_unused_rdma(function) && function_rdma_aux(function) ? PARKED_RDMA_ONLY :
									  PARKED_NO;
}

void assess_totals(struct machine *machine)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };

	array_for_each_pointer(function, &machine->functions) {
		function->can_park = way_to_park(function);
		if (sees_all_processes(&machine->system, function))
			function->rdma_processes =
				fact_known(count_processes(&scratch, function), NULL);
	}
	sum_totals(machine);
}
