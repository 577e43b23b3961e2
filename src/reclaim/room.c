// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A probe takes its memory whatever that costs, and the OOM killer then picks who pays. */
#include "base/units.h"
#include "reclaim/park.h"
#include "reclaim/reclaim.h"
#include "reclaim/settle.h"

/* For the probe's passing needs, and so that the host is not left at the brink. */
#define HEADROOM (32 * MIB)
#define WAY_OUT \
	"Free memory, restore fewer functions, or take the risk with --allow " GUARD_NO_ROOM "."

static uint64_t need_of(struct session *session, const struct parking *entry)
{
	const char *aux;

	if (!entry->bytes || entry->phase == PHASE_RAISED || entry->phase == PHASE_RELEASED)
		return 0;
	aux = find_aux(session, entry);
	return bound_driver(session, entry->pci, aux) ? 0 : entry->bytes;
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
	err = read_room(session->host, &room);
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
