// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/plan.h"

const char *result_name(enum result result)
{
	static const char *const names[] = {
		[RESULT_PLANNED] = "planned", [RESULT_DONE] = "done",
		[RESULT_REFUSED] = "refused", [RESULT_ROLLED_BACK] = "rolled-back",
		[RESULT_STUCK] = "stuck",     [RESULT_FAILED] = "failed",
	};

	return names[result];
}

const char *fabric_result_name(enum fabric_result result)
{
	static const char *const names[] = {
		[FABRIC_NOT_CHECKED] = "not-checked",
		[FABRIC_LINK_STATE_ONLY] = "link-state-only",
		[FABRIC_PASSED] = "passed",
		[FABRIC_LOST] = "lost",
	};

	return names[result];
}

size_t plan_count(const struct plan *plan, enum result result)
{
	size_t count = 0;

	array_for_each(step, &plan->steps)
		count += step->result == result;
	return count;
}

bool plan_is_refused(const struct plan *plan)
{
	return plan->obstacle.id || (plan->all_or_nothing && plan_count(plan, RESULT_REFUSED));
}

bool plan_can_run(const struct plan *plan)
{
	return !plan_is_refused(plan) && !plan->error && plan_count(plan, RESULT_PLANNED);
}

bool saving_is_noise(const struct saving *saving)
{
	return (uint64_t)llabs(saving->bytes) <= saving->noise_bytes;
}

void plan_add_line(struct plan *plan, struct strings *list, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = arena_vprintf(&plan->arena, format, arguments);
	va_end(arguments);
	array_for_each_pointer(said, list)
		if (!strcmp(said, text))
			return;
	*array_push(&plan->arena, list) = text;
}

void plan_release(struct plan *plan)
{
	arena_release(&plan->arena);
}
