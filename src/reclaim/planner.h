/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From an assessed machine to a plan: which functions to take, and what bars each. */
#pragma once

#include "reclaim/plan.h"

/* The guards that are not evidence ids. */
#define GUARD_LINK_FLAP "link-flap"
#define GUARD_VIRTUAL_FUNCTION "virtual-function"
#define GUARD_NO_IDENTITY "no-identity"
#define GUARD_NO_ROOM "no-room"
/* These cannot be waived. */
#define GUARD_ROOT "root"
#define GUARD_POLICY "policy"
#define GUARD_LOCKED "locked"
#define GUARD_STATE_DIRECTORY "state-directory"
#define GUARD_PEER_SILENT "peer-silent"
#define GUARD_STUCK "stuck"
#define GUARD_UNFINISHED "unfinished"
#define GUARD_PARKED "parked"
#define GUARD_NOT_PCI "not-pci"
#define GUARD_NO_DRIVER "no-driver"
#define GUARD_NO_AUX_DEVICE "no-aux-device"
#define GUARD_AMBIGUOUS "ambiguous"
#define GUARD_GONE "gone"

#define POLICY_ADVICE "Correct that file first."
#define KEPT_ADVICE "Only a change of the policy lifts this."
#define STUCK_ADVICE                                                                             \
	"See dmesg for what it waits for. Once it returns, run `rdmacost restore --all`; if it " \
	"never does, reboot."

struct plan_options {
	enum parked action;
	const char *driver;	/* NULL unless it picks the functions */
	struct strings allowed; /* guard ids */
};

/* The selected functions, else those of the driver, else all that have RDMA hardware. */
void plan_make(struct plan *plan, const struct machine *machine,
	       const struct plan_options *options);
/* Adds a step that has not been judged yet. */
struct step *plan_add_step(struct plan *plan, const struct function *function, enum parked action);
/* Runs all guards of a planned step afresh, and notes what the function is like now. */
void guard_step(struct plan *plan, struct step *step, const struct machine *machine);
/* Refuses the step, unless the guard is waived. `way_out` may be NULL. */
PRINTF_LIKE(5)
void step_refuse(struct plan *plan, struct step *step, const char *id, const char *way_out,
		 const char *format, ...);
/* Refuses the run, and with it every planned step. */
PRINTF_LIKE(4)
void plan_refuse(struct plan *plan, const char *id, const char *way_out, const char *format, ...);
/* Lists a guard that only a real run can check. */
void plan_defer(struct plan *plan, const char *id, const char *text);
bool guard_can_be_waived(const char *id);
bool guard_exists(const char *id);
