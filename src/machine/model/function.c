// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/function.h"

#include "base/text.h"
#include "base/words.h"

const char *function_kind_name(const struct function *function)
{
	static const char *const names[] = {
		[FUNCTION_PHYSICAL] = "pf",
		[FUNCTION_VIRTUAL] = "vf",
		[FUNCTION_SUB] = "sf",
		[FUNCTION_NOT_PCI] = "other",
	};

	return names[function->guest_vf ? FUNCTION_VIRTUAL : function->kind];
}

const char *parked_name(enum parked parked)
{
	static const char *const names[] = {
		[PARKED_NO] = NULL,
		[PARKED_FUNCTION] = "function",
		[PARKED_RDMA_ONLY] = "rdma-only",
	};

	return names[parked];
}

const char *rdma_kind_name(enum rdma_kind kind)
{
	static const char *const names[RDMA_KINDS] = {
		[RDMA_PD] = "pd", [RDMA_CQ] = "cq",   [RDMA_QP] = "qp",	  [RDMA_CM_ID] = "cm_id",
		[RDMA_MR] = "mr", [RDMA_CTX] = "ctx", [RDMA_SRQ] = "srq",
	};

	return names[kind];
}

bool rdma_device_has_owner(const struct rdma_device *device, const char *const *modules)
{
	array_for_each(objects, &device->objects)
		if (words_have(modules, objects->module))
			return true;
	return false;
}

bool rdma_device_may_hide_use(const struct rdma_device *device)
{
	uint64_t management_qps = 0;

	/* ib_core has a PD for each port that it has a GSI QP on. */
	array_for_each(objects, &device->objects)
		if (streq(objects->kind, "pd") && streq(objects->module, "ib_core"))
			management_qps += objects->count;
	return rdma_device_has_owner(device, WORDS(STANDBY_MODULES)) &&
	       device->counts[RDMA_QP].value > management_qps;
}

const struct aux_device *function_rdma_aux(const struct function *function)
{
	array_for_each(aux, &function->aux_devices)
		if (aux->is_rdma && aux->driver)
			return aux;
	return NULL;
}

bool function_has_hardware_rdma(const struct function *function)
{
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (!rdma->software_driver)
			return true;
	return false;
}

bool function_has_no_context(const struct function *function)
{
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (!rdma->counts[RDMA_CTX].known || rdma->counts[RDMA_CTX].value)
			return false;
	return function->rdma_devices.count;
}

bool function_offers_rdma(const struct function *function)
{
	return function_has_hardware_rdma(function) || function->aux_devices.count ||
	       (function->nic && function->nic->listed_without_rdma);
}

bool function_has_infiniband(const struct function *function)
{
	array_for_each_pointer(device, &function->rdma_devices)
		array_for_each(port, &device->ports)
			if (streq(port->link_layer, "InfiniBand"))
				return true;
	return false;
}

static struct reading rdma_share(const struct reading *whole)
{
	struct reading share = { whole->method, whole->rdma_bytes };

	if (whole->method != METHOD_MEASURED)
		share.low = share.bytes;
	return share;
}

static struct reading capped(struct reading estimate, struct fact most)
{
	if (estimate.low.value > most.value)
		estimate.low = fact_unknown("the public figures exceed its I/O page table");
	if (!estimate.high.known || estimate.high.value > most.value)
		estimate.high = most;
	return estimate;
}

struct reading function_rdma_reading(const struct function *function)
{
	const struct memory *memory = &function->memory;
	const struct reading *estimate = memory_reading(memory, METHOD_ESTIMATE), *best = NULL;

	array_for_each(reading, &memory->readings)
		if (reading->rdma_bytes.known && !memory_figure_moved(memory, reading) &&
		    (!best || reading->method > best->method))
			best = reading;
	if (best)
		return rdma_share(best);
	/* An estimate is of tables that leave with the RDMA device. */
	if (memory->best.method == METHOD_ESTIMATE)
		return memory->best;
	/* The card can reach all of those, so its I/O page table caps them. */
	if (estimate && memory->best.method == METHOD_IOMMU_TABLE)
		return memory->reach->cut_short ? *estimate : capped(*estimate, memory->best.bytes);
	return (struct reading){ .bytes = fact_unknown("no method tells the RDMA share apart") };
}

struct fact function_rdma_bytes(const struct function *function)
{
	return function_rdma_reading(function).bytes;
}

bool function_is_parked_whole(const struct function *function)
{
	return function->parked == PARKED_FUNCTION && !function->driver;
}

uint64_t function_counter_part(const struct function *function, const char *name)
{
	array_for_each(part, &function->memory.parts)
		if (part->method == METHOD_COUNTER && streq(part->name, name))
			return part->bytes;
	return 0;
}
