// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/last_look.h"

#include "base/clock.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "reclaim/park.h"
#include "reclaim/sysfs.h"
#include "reclaim/window.h"

/* The journal has the function as the fuller look before this one saw it. */
static void guard_once_more(struct session *session, struct step *step,
			    const struct machine *machine)
{
	struct reading predicted = step->predicted;
	struct parking *entry = step->before;

	guard_step(session->plan, step, machine);
	window_judge(session, step);
	step->before = entry;
	step->predicted = predicted;
}

int last_look_unbind(struct session *session, struct step *step, enum parked part,
		     struct machine **machine, struct error *error)
{
	int64_t look_ns = monotonic_ns(), recheck_ns;
	bool is_first = !*machine;
	struct function *function;
	int err;

	if (is_first)
		*machine = collect_use(session->host, step->name);
	window_look(session, step);
	function = machine_find(*machine, step->name);

	/* From here to the write there is no message, no file written and no search. */
	recheck_ns = monotonic_ns();
	if (function) {
		collect_recheck(session->host, *machine, function, is_first);
		assess_use(*machine, function);
	}
	guard_once_more(session, step, *machine);
	if (step->result != RESULT_PLANNED)
		return 0;
	err = park_unbind(session, step->before, part, error);

	if (!err) {
		step->look_age_ns = fact_known(sysfs_last_write_ns() - look_ns, NULL);
		step->recheck_age_ns = fact_known(sysfs_last_write_ns() - recheck_ns, NULL);
	}
	return err;
}
