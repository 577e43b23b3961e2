// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/json.h"
#include "reclaim/print.h"

static void put_change(struct json_object *object, const char *key, bool known, int64_t bytes)
{
	if (known)
		json_put_i64(object, key, bytes);
	else
		json_put(object, key, NULL);
}

static void fill_guard(struct json_object *object, const struct guard *guard)
{
	json_put_text(object, "id", guard->id);
	json_put_text(object, "text", guard->text);
	json_put_text(object, "fix", guard->way_out);
}

static void put_guards(struct json_object *object, const char *key, const struct guards *guards)
{
	struct json_object *array = json_put_array(object, key);

	array_for_each(guard, guards)
		fill_guard(json_append_object(array), guard);
}

static void put_reclaimed(struct json_object *object, const struct step *step)
{
	const struct saving *freed = &step->freed;

	json_put_bool(object, "already_parked", step->already_parked);
	json_put_fact(object, "predicted_bytes", step->predicted.bytes);
	json_put_text(object, "predicted_method", method_name(step->predicted.method));
	json_put_fact(object, "predicted_low_bytes", step->predicted.low);
	json_put_fact(object, "predicted_high_bytes", step->predicted.high);
	json_put_fact(object, "look_age_ns", step->look_age_ns);
	json_put_fact(object, "witness_age_ns", step->recheck_age_ns);
	put_change(object, "freed_bytes", freed->known, freed->bytes);
	put_change(object, "mem_available_bytes", freed->known, freed->available_bytes);
}

static void put_measured(struct json_object *object, const struct step *step)
{
	put_change(object, "bytes", step->freed.known && step->action == PARKED_FUNCTION,
		   step->freed.bytes);
	put_change(object, "rdma_bytes", step->rdma_freed.known, step->rdma_freed.bytes);
}

static void fill_step(struct json_object *object, const struct plan *plan, const struct step *step)
{
	json_put_text(object, "pci", step->pci);
	json_put_text(object, "name", step->name);
	json_put_text(object, "action", parked_name(step->action));
	json_put_text(object, "result", result_name(step->result));
	if (plan->weighing)
		put_measured(object, step);
	else
		put_reclaimed(object, step);
	json_put_u64_or_null(object, "noise_bytes", step->freed.known, step->freed.noise_bytes);
	put_guards(object, "guards", &step->guards);
	put_guards(object, "waived", &step->waived);
	json_put_texts(object, "differences", &step->differences);
	json_put_texts(object, "notes", &step->notes);
	json_put_text(object, "error", step->error);
}

struct json_object *plan_json(const char *kind, const struct plan *plan)
{
	struct json_object *document = json_document(kind);
	struct json_object *steps =
		json_put_array(document, plan->weighing ? "functions" : "steps");
	struct json_object *fabric;

	array_for_each(step, &plan->steps)
		fill_step(json_append_object(steps), plan, step);
	if (plan->obstacle.id)
		fill_guard(json_put_object(document, "refused"), &plan->obstacle);
	else
		json_put(document, "refused", NULL);
	put_guards(document, "unchecked", &plan->unchecked);
	fabric = json_put_object(document, "fabric");
	json_put_text(fabric, "result", fabric_result_name(plan->fabric));
	json_put_texts(fabric, "losses", &plan->losses);
	json_put_texts(document, "files", &plan->files);
	json_put_texts(document, "notes", &plan->notes);
	json_put_text(document, "error", plan->error);
	return document;
}
