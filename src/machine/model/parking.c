// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Describing a function so that it can be found again after its address has moved. */
#include "base/text.h"
#include "base/words.h"
#include "machine/model/stored.h"

/* The journal outlives the machine that it was read from. */
static struct strings copied(struct arena *arena, const struct strings *items)
{
	struct strings copy = { 0 };

	array_for_each_pointer(item, items)
		*array_push(arena, &copy) = arena_strdup(arena, item);
	return copy;
}

/* A VF that was given no GUID or MAC shows zeroes, as all its siblings do. */
static const char *unless_blank(struct arena *arena, const char *id)
{
	return id && id[strspn(id, "0:")] ? arena_strdup(arena, id) : NULL;
}

static void describe_rdma(struct arena *arena, const struct function *function,
			  struct parking *parking)
{
	array_for_each(aux, &function->aux_devices)
		if (aux->is_rdma && aux->driver)
			*array_push(arena, &parking->aux_stems) =
				arena_memdup(arena, aux->name, strrchr(aux->name, '.') - aux->name);
	array_for_each_pointer(rdma, &function->rdma_devices) {
		if (rdma->software_driver)
			continue;
		*array_push(arena, &parking->rdma_names) = arena_strdup(arena, rdma->name);
		parking->guid = parking->guid ?: unless_blank(arena, rdma->node_guid);
	}
}

struct parking *parking_describe(struct arena *arena, const struct function *function,
				 enum parked action)
{
	struct parking *parking = arena_new(arena, struct parking);

	parking->action = action;
	parking->pci = arena_strdup(arena, function->pci);
	parking->driver = arena_strdup(arena, function->driver);
	parking->vendor_id = function->vendor_id.value;
	parking->device_id = function->device_id.value;
	describe_rdma(arena, function, parking);
	array_for_each_pointer(netdev, &function->netdevs) {
		parking->mac = parking->mac ?: unless_blank(arena, netdev->mac);
		*array_push(arena, &parking->netdevs) = (struct saved_netdev){
			.name = arena_strdup(arena, netdev->name),
			.mac = arena_strdup(arena, netdev->mac),
			.assigned_mac = arena_strdup(arena, netdev->assigned_mac),
			.is_ipoib = netdev->is_ipoib,
			.mtu = netdev->mtu.value,
			.routes = netdev->route_count,
			.up = netdev->up == TRUTH_YES,
			.addresses = copied(arena, &netdev->addresses),
		};
	}
	return parking;
}

bool parking_same(const struct parking *a, const struct parking *b)
{
	if (!a->pci || !b->pci)
		return !a->pci && !b->pci && streq(a->driver, b->driver);
	if (a->vendor_id != b->vendor_id || a->device_id != b->device_id ||
	    !streq(strrchr(a->pci, '.'), strrchr(b->pci, '.')))
		return false;
	if (!a->mac && !a->guid)
		return streq(a->pci, b->pci);
	return streq(a->mac, b->mac) || streq(a->guid, b->guid);
}

bool parking_covers(const struct parking *entry, const struct function *function)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };

	if (!function->pci)
		return false;
	if (entry->pci)
		return parking_same(entry, parking_describe(&scratch, function, entry->action));
	/* Nobody has looked at what a rule will meet, and an idle VF is waiting for a tenant. */
	return function->kind == FUNCTION_PHYSICAL && function_has_driver(function, entry->driver);
}

struct parking *parkings_at(const struct parkings *parkings, const char *pci)
{
	array_for_each_pointer(entry, parkings)
		if (streq(entry->pci, pci))
			return entry;
	return NULL;
}

struct parking *parkings_find(const struct parkings *parkings, const struct parking *like)
{
	array_for_each_pointer(entry, parkings)
		if (parking_same(entry, like))
			return entry;
	return NULL;
}

void parkings_remove(struct parkings *parkings, const struct parking *entry)
{
	size_t kept = 0;

	for (size_t i = 0; i < parkings->count; i++)
		if (parkings->items[i] != entry)
			parkings->items[kept++] = parkings->items[i];
	parkings->count = kept;
}

static const char *after_stem(const char *name, const char *stem)
{
	return starts_with(name, stem) && name[strlen(stem)] == '.' ? name + strlen(stem) + 1 :
								      NULL;
}

bool function_has_driver(const struct function *function, const char *name)
{
	const struct nic_driver *nic = function->nic;

	if (streq(function->driver, name) || streq(function->module, name))
		return true;
	if (nic && function_offers_rdma(function) &&
	    (streq(nic->family, name) || streq(nic->rdma_module, name)))
		return true;
	array_for_each(aux, &function->aux_devices)
		if (aux->is_rdma && (streq(aux->driver, name) || after_stem(aux->driver, name)))
			return true;
	return false;
}

bool aux_has_stem(const char *name, const struct strings *stems)
{
	const char *dot = strrchr(name, '.');
	AUTO_FREE char *stem = dot ? xmemdup(name, dot - name) : NULL;

	return dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")] &&
	       strings_have(stems, stem);
}

const char *measurement_conditions(struct arena *arena, const struct system *system,
				   const struct function *function)
{
	return arena_printf(arena, "%04x:%04x,%s,%s,%s,%s,%u", (unsigned)function->vendor_id.value,
			    (unsigned)function->device_id.value, function->firmware ?: "",
			    function->driver ?: "", function->module_version ?: "",
			    system->kernel ?: "", (unsigned)system->page_size.value);
}
