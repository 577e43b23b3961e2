// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A probe takes its memory whatever that costs, and the OOM killer then picks who pays. */
#include "base/units.h"
#include "reclaim/device.h"
#include "reclaim/reclaim.h"
#include "reclaim/settle.h"

/* For the probe's passing needs, and so that the host is not left at the brink. */
#define HEADROOM (32 * MIB)
#define WAY_OUT \
	"Free memory, restore fewer functions, or take the risk with --allow " GUARD_NO_ROOM "."

/* One that cannot be looked at counts in full. */
static uint64_t need_of(struct session *session, const struct parking *entry)
{
	struct strings unbound;
	const char *driver;

	if (!entry->bytes || entry->phase == PHASE_RAISED || entry->phase == PHASE_RELEASED)
		return 0;
	if (device_driver(session, entry->pci, NULL, &driver, NULL) ||
	    device_auxes(session, entry, false, &unbound, NULL))
		return entry->bytes;
	return unbound.count || (!driver && entry->action == PARKED_FUNCTION) ? entry->bytes : 0;
}

bool guard_room(struct session *session)
{
	struct plan *plan = session->plan;
	uint64_t need = 0, room = 0;
	int err;

	array_for_each(step, &plan->steps)
		need = add_saturating(need, need_of(session, step->before));
	if (!need)
		return true;
	err = meminfo_read_room(session->host, &room);
	if (!err && room >= add_saturating(need, HEADROOM))
		return true;
	plan->all_or_nothing = true;
	array_for_each(step, &plan->steps)
		if (need_of(session, step->before))
			step_refuse(
				plan, step, GUARD_NO_ROOM, WAY_OUT,
				"what is to be restored held %s and needs %s to spare, but the memory available is %s",
				format_bytes(need).text, format_bytes(HEADROOM).text,
				err ? "unknown" : format_bytes(room).text);
	return !plan_is_refused(plan);
}
