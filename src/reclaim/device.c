// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#define RECLAIM_DEVICE_C
#include "reclaim/device.h"

#include <errno.h>

#include "base/record.h"
#include "base/text.h"

static int unless_absent(int err, const char *what, const char *pci, struct error *error)
{
	return err && err != -ENOENT ?
		       error_errno(error, err, "cannot read the %s of %s", what, pci) :
		       0;
}

int device_driver(struct session *session, const char *pci, const char *aux, const char **driver,
		  struct error *error)
{
	AUTO_FREE char *target = NULL;
	int err = host_link(session->host, &target, PCI_DEVICE "%s%s/driver", pci, aux ? "/" : "",
			    aux ?: "");

	*driver = err ? NULL : arena_strdup(&session->plan->arena, last_component(target));
	return unless_absent(err, "driver", aux ?: pci, error);
}

int device_override(struct session *session, const char *pci, const char **override,
		    struct error *error)
{
	AUTO_FREE char *text = NULL;
	int err = host_read(session->host, &text, PCI_DEVICE "/driver_override", pci);

	*override = !err && *text && !streq(text, "(null)") ?
			    arena_strdup(&session->plan->arena, text) :
			    NULL;
	return unless_absent(err, "driver_override", pci, error);
}

int device_params(struct session *session, const char *pci, struct strings *params)
{
	struct arena *arena = &session->plan->arena;
	AUTO_FREE char *records = NULL;
	int err = host_query(session->host, &records, "devlink-params/%s", pci);
	struct record record;

	*params = (struct strings){ 0 };
	for (char *rest = records; record_next(&rest, &record);) {
		const char *name = record_get(&record, "name"),
			   *value = record_get(&record, "value");

		if (is_driver_name(name) && is_driver_name(value))
			*array_push(arena, params) = arena_printf(
				arena, "%s:%s:%s", name, record_get(&record, "cmode"), value);
	}
	return unless_absent(err, "devlink parameters", pci, NULL);
}

int device_is_present(struct session *session, const struct parking *entry, bool *present,
		      struct error *error)
{
	uint64_t vendor = 0, device = 0;
	int err = host_read_hex(session->host, &vendor, PCI_DEVICE "/vendor", entry->pci) ?:
			  host_read_hex(session->host, &device, PCI_DEVICE "/device", entry->pci);

	/* One that was found by its override alone has no ids to compare. */
	*present = !err &&
		   (!entry->driver || (vendor == entry->vendor_id && device == entry->device_id));
	return unless_absent(err, "PCI ids", entry->pci, error);
}

int device_list(struct session *session, const char *pci, const char *folder, struct listing *names,
		struct error *error)
{
	return unless_absent(host_list(session->host, names, PCI_DEVICE "/%s", pci, folder),
			     "devices", pci, error);
}

int device_rdma_index(struct session *session, const char *name, uint64_t *index)
{
	AUTO_FREE char *records = NULL;
	int err = host_query(session->host, &records, "rdma/%s", name);
	struct record record;

	for (char *rest = records; record_next(&rest, &record);)
		if (record_is(&record, "device") && record_get_number(&record, "index", index))
			return 0;
	return err ?: -ENODEV;
}

int device_auxes(struct session *session, const struct parking *entry, bool bound,
		 struct strings *auxes, struct error *error)
{
	struct arena *arena = &session->plan->arena;
	AUTO_LISTING struct listing children = { 0 };
	int err = entry->aux_stems.count ? device_list(session, entry->pci, ".", &children, error) :
					   0;

	*auxes = (struct strings){ 0 };
	array_for_each_pointer(child, &children) {
		const char *driver;

		if (!aux_has_stem(child, &entry->aux_stems))
			continue;
		err = device_driver(session, entry->pci, child, &driver, error);
		if (err)
			return err;
		if (!!driver == bound)
			*array_push(arena, auxes) = arena_strdup(arena, child);
	}
	return err;
}

int device_find_parked(struct session *session, struct strings *addresses, struct error *error)
{
	struct arena *arena = &session->plan->arena;
	AUTO_LISTING struct listing functions = { 0 };
	int err = unless_absent(host_list(session->host, &functions, "/sys/bus/pci/devices"),
				"devices", "the PCI bus", error);

	array_for_each_pointer(pci, &functions) {
		const char *driver, *override = NULL;
		int failure = device_driver(session, pci, NULL, &driver, error);

		if (!failure && !driver)
			failure = device_override(session, pci, &override, error);
		if (streq(override, PARKED_OVERRIDE))
			*array_push(arena, addresses) = arena_strdup(arena, pci);
		err = failure ?: err;
	}
	return err;
}
