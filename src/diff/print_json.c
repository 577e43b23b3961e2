// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/json.h"
#include "diff/print.h"

static void put_trait(struct json_object *object, const char *key, const struct trait *trait)
{
	struct json_object *memory;

	if (trait->kind != TRAIT_BYTES) {
		json_put_text(object, key, trait->text);
		return;
	}
	memory = json_put_object(object, key);
	json_put_fact(memory, "bytes", trait->bytes);
	json_put_text(memory, "method", trait->text);
}

static void put_differences(struct json_object *object, const struct differences *differences)
{
	struct json_object *list = json_put_array(object, "differences");

	array_for_each(difference, differences) {
		struct json_object *item = json_append_object(list);

		json_put_text(item, "function", difference->function);
		json_put_text(item, "field", difference->actual.field);
		put_trait(item, "expected", &difference->expected);
		put_trait(item, "actual", &difference->actual);
	}
}

static struct json_object *build_group(const void *context, size_t index)
{
	const struct group *group = ((const struct fleet *)context)->groups.items[index];
	struct json_object *object = json_new_object(), *sources;

	json_put_u64(object, "group", index + 1);
	json_put_bool(object, "odd", group->odd);
	sources = json_put_array(object, "sources");
	array_for_each_pointer(host, &group->hosts)
		json_append(sources, json_text(host->source));
	json_put_u64_or_null(object, "compared_with", group->reference,
			     group->reference ? group->reference->index + 1 : 0);
	put_differences(object, &group->differences);
	return object;
}

static struct json_object *build_outlier(const void *context, size_t index)
{
	const struct outlier *outlier = &((const struct fleet *)context)->outliers.items[index];
	struct json_object *object = json_new_object();

	json_put_text(object, "source", outlier->host->source);
	json_put_text(object, "host", outlier->host->name);
	json_put_u64(object, "group", outlier->host->group->index + 1);
	put_differences(object, &outlier->differences);
	return object;
}

static void fill_reclaimable(struct json_object *object, const struct reclaimable_sum *sum)
{
	json_put_u64(object, "hosts", sum->hosts);
	json_put_u64(object, "functions", sum->functions);
	json_put_u64(object, "known_bytes", sum->known_bytes);
	json_put_u64(object, "unknown_functions", sum->unknown_functions);
}

static void fill_totals(struct json_object *object, const struct fleet *fleet)
{
	const struct fleet_totals *totals = &fleet->totals;
	struct json_object *methods;

	json_put_u64(object, "hosts", totals->hosts);
	json_put_u64(object, "repeated_hosts", fleet->repeated_hosts);
	json_put_u64(object, "functions", totals->functions);
	json_put_u64(object, "known_bytes", totals->known_bytes);
	methods = json_put_object(object, "bytes_by_method");
	for (enum method method = METHOD_COUNTER; method <= METHOD_MEASURED; method++)
		if (totals->bytes_by_method[method])
			json_put_u64(methods, method_name(method), totals->bytes_by_method[method]);
	json_put_bool(object, "lower_bound", totals->lower_bound);
	json_put_u64(object, "unknown_functions", totals->unknown_functions);
	json_put_fact(object, "estimate_low_bytes", totals->estimate_low);
	json_put_fact(object, "estimate_high_bytes", totals->estimate_high);
	fill_reclaimable(json_put_object(object, "idle"), &totals->idle);
	fill_reclaimable(json_put_object(object, "unused_rdma"), &totals->unused_rdma);
}

struct json_object *fleet_json(const struct fleet *fleet)
{
	struct json_object *document = json_document("diff");
	struct json_object *skipped;

	json_put_text(document, "compares", "report");
	json_put_double(document, "tolerance_percent", fleet->tolerance_percent);
	json_put_lazy_array(document, "groups", fleet->groups.count, build_group, fleet);
	json_put_lazy_array(document, "outliers", fleet->outliers.count, build_outlier, fleet);
	fill_totals(json_put_object(document, "totals"), fleet);
	skipped = json_put_array(document, "skipped");
	array_for_each(input, &fleet->skipped) {
		struct json_object *item = json_append_object(skipped);

		json_put_text(item, "source", input->source);
		json_put_text(item, "reason", input->reason);
	}
	return document;
}
