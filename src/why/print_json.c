// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "why/cause.h"
#include "why/print.h"

static void add_failure(struct json_object *object, const struct why *why,
			const struct failure *failure)
{
	struct json_object *candidates, *checks;

	json_put_u64_or_null(object, "pid", failure->pid, failure->pid);
	json_put_text(object, "device", failure->device);
	json_put_text(object, "verb", failure->verb);
	json_put_u64_or_null(object, "errno", failure->error > 0, (uint64_t)failure->error);
	json_put_text(object, "errno_name", errno_name(failure->error));
	json_put_u64(object, "count", failure->count);
	json_put_text(object, "cause", cause_name(failure->cause));
	candidates = json_put_array(object, "candidates");
	checks = json_put_array(object, "checks");
	array_for_each(cause, &failure->candidates) {
		AUTO_FREE char *command = why_check(why, failure, *cause);
		struct json_object *check = json_append_object(checks);

		json_append(candidates, json_text(cause_name(*cause)));
		json_put_text(check, "cause", cause_name(*cause));
		json_put_text(check, "command", command);
		json_put_text(check, "sign", cause_info(*cause)->sign);
		json_put_text(check, "fix", cause_info(*cause)->fix);
	}
	json_put_text(object, "text", failure->text);
	json_put_text(object, "fix", failure->fix);
}

static void add_limit(struct json_object *object, const struct limit *limit)
{
	const struct process *process = limit->process;
	bool is_free = limit->limit.value == NO_LIMIT;

	json_put_u64_or_null(object, "pid", process, process ? process->pid : 0);
	json_put_text(object, "process", process ? process->name : NULL);
	json_put_text(object, "name", cause_name(limit->cause));
	json_put_text(object, "device", limit->device);
	json_put_text(object, "resource", limit->resource);
	json_put_text(object, "cgroup", limit->cgroup);
	json_put_text(object, "unit", limit->in_bytes ? "bytes" : "count");
	json_put_fact(object, "used", limit->used);
	json_put_u64_or_null(object, "limit", limit->limit.known && !is_free, limit->limit.value);
	json_put_truth(object, "unlimited",
		       limit->waived	  ? TRUTH_YES :
		       limit->limit.known ? truth_of(is_free) :
					    TRUTH_UNKNOWN);
	json_put_text(object, "method", limit->used.known ? limit->used.note : NULL);
	json_put_text(object, "unknown", limit_unknown(limit));
	json_put_fact(object, "refusals", limit->refusals);
	json_put_bool(object, "tight", limit->tight);
	json_put_text(object, "origin", limit->origin);
	json_put_text(object, "fix", limit->fix);
	json_put_text(object, "command", limit->command);
}

static void add_refusal(struct json_object *object, const struct refusal *refusal)
{
	AUTO_FREE char *syndrome = xasprintf("0x%" PRIx64, refusal->syndrome.value);

	json_put_text(object, "pci", refusal->function->name);
	json_put_text(object, "command", refusal->command);
	json_put_fact(object, "count", refusal->count);
	json_put_fact(object, "status", refusal->status);
	json_put_text(object, "syndrome", refusal->syndrome.known ? syndrome : NULL);
}

struct json_object *why_json(const struct why *why)
{
	static const char *const methods[] = {
		[WHY_LIMITS] = "limits", [WHY_TRACE] = "trace", [WHY_LOG] = "log"
	};
	struct json_object *document = json_document("why"), *array;

	json_put_text(document, "method", methods[why->method]);
	array = json_put_array(document, "failures");
	array_for_each(failure, &why->failures.list)
		add_failure(json_append_object(array), why, failure);
	json_put_u64_or_null(document, "lost_events", why->method == WHY_TRACE,
			     why->failures.lost_events);
	array = json_put_array(document, "limits");
	array_for_each(limit, &why->headroom.limits)
		add_limit(json_append_object(array), limit);
	array = json_put_array(document, "firmware");
	array_for_each(refusal, &why->headroom.refusals)
		add_refusal(json_append_object(array), refusal);
	array = json_put_texts(document, "notes", &why->failures.notes);
	array_for_each_pointer(note, &why->headroom.notes)
		json_append(array, json_text(note));
	return document;
}
