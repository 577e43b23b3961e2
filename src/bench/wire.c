// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/wire.h"

#include <errno.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"

static uint64_t number(const struct record *record, const char *key)
{
	uint64_t value = 0;

	record_get_number(record, key, &value);
	return value;
}

static void put_fact(struct buffer *out, const char *key, struct fact fact)
{
	if (fact.known)
		record_number(out, key, fact.value);
}

static struct fact get_fact(const struct record *record, const char *key)
{
	struct fact fact = { 0 };

	fact.known = record_get_number(record, key, &fact.value);
	return fact;
}

void bench_wire_put_plan(struct buffer *out, const struct bench_plan *plan)
{
	buffer_printf(out, "%s %" PRIu64 " %" PRIu64, bench_object_name(plan->object), plan->count,
		      plan->runs);
	for (size_t i = 0; i < plan->region_count; i++)
		buffer_printf(out, " %" PRIu64 ":%d:%d", plan->regions[i].bytes,
			      plan->regions[i].huge, plan->regions[i].touched);
}

static void put_host(struct buffer *out, const struct bench_host *host)
{
	record_begin(out, "host");
	record_number(out, "id", host->id);
	record_text(out, "name", host->name);
	record_text(out, "kernel", host->kernel);
	record_text(out, "boot_id", host->boot_id);
	record_number(out, "workers", host->workers);
	put_fact(out, "cpus", host->cpus);
	put_fact(out, "page_size", host->page_size);
	put_fact(out, "huge_page_size", host->huge_page_size);
	put_fact(out, "memlock", host->memlock);
	record_number(out, "ignores_memlock", host->ignores_memlock);
	record_end(out);
	array_for_each_pointer(variable, &host->variables) {
		record_begin(out, "variable");
		record_text(out, "text", variable);
		record_end(out);
	}
}

static void add_host(const struct record *record, struct bench_result *result)
{
	struct bench_host *host = arena_new(&result->arena, struct bench_host);

	*host = (struct bench_host){
		.id = number(record, "id"),
		.name = arena_strdup(&result->arena, record_get(record, "name") ?: "unknown"),
		.kernel = arena_strdup(&result->arena, record_get(record, "kernel")),
		.boot_id = arena_strdup(&result->arena, record_get(record, "boot_id")),
		.workers = number(record, "workers"),
		.cpus = get_fact(record, "cpus"),
		.page_size = get_fact(record, "page_size"),
		.huge_page_size = get_fact(record, "huge_page_size"),
		.memlock = get_fact(record, "memlock"),
		.ignores_memlock = record_flag(record, "ignores_memlock"),
	};
	*array_push(&result->arena, &result->hosts) = host;
}

static void put_device(struct buffer *out, const struct bench_device *device)
{
	record_begin(out, "device");
	record_text(out, "name", device->name);
	record_text(out, "driver", device->driver);
	record_text(out, "pci", device->pci);
	record_text(out, "iommu_domain", device->iommu_domain);
	record_text(out, "peers", device->peers);
	record_number(out, "peers_are_local", device->peers_are_local);
	record_number(out, "workers", device->workers);
	record_end(out);
}

/* Variables and devices belong to the host before them. */
static int add_host_detail(const struct record *record, struct bench_result *result)
{
	const char *text = record_get(record, record_is(record, "device") ? "name" : "text");
	struct arena *arena = &result->arena;
	struct bench_device *device;
	struct bench_host *host;

	if (!result->hosts.count || result->phases.count || !text)
		return -EPROTO;
	host = result->hosts.items[result->hosts.count - 1];
	if (record_is(record, "variable")) {
		*array_push(arena, &host->variables) = arena_strdup(arena, text);
		return 0;
	}
	device = *array_push(arena, &result->devices) = arena_new(arena, struct bench_device);
	*device = (struct bench_device){
		.name = arena_strdup(arena, text),
		.host = host,
		.driver = arena_strdup(arena, record_get(record, "driver")),
		.pci = arena_strdup(arena, record_get(record, "pci")),
		.iommu_domain = arena_strdup(arena, record_get(record, "iommu_domain")),
		.peers = arena_strdup(arena, record_get(record, "peers")),
		.peers_are_local = record_flag(record, "peers_are_local"),
		.workers = number(record, "workers"),
	};
	return 0;
}

void bench_wire_put_host(struct buffer *out, const struct bench_result *result)
{
	put_host(out, result->hosts.items[0]);
	array_for_each_pointer(device, &result->devices)
		put_device(out, device);
}

void bench_wire_put_tally(struct buffer *out, struct stage stage, const struct bench_device *device,
			  const struct bench_tally *tally)
{
	AUTO_BUFFER struct buffer buckets = { 0 }, causes = { 0 };

	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		if (tally->latency.buckets[i])
			buffer_join(&buckets, ",", "%u:%" PRIu64, i, tally->latency.buckets[i]);
	for (size_t i = 0; i < BENCH_MAX_CAUSES && tally->failures.causes[i].count; i++)
		buffer_join(&causes, ",", "%" PRIu64 ":%" PRIu64, tally->failures.causes[i].code,
			    tally->failures.causes[i].count);

	record_begin(out, "tally");
	record_number(out, "region", stage.region);
	record_number(out, "run", stage.run);
	record_number(out, "step", stage.step);
	record_number(out, "host", device->host->id);
	record_text(out, "device", device->name);
	record_number(out, "workers", tally->workers);
	record_number(out, "worker_ns", tally->worker_ns);
	record_number(out, "busy_ns", tally->end_ns - tally->start_ns);
	record_number(out, "failures", tally->failures.count);
	record_text(out, "causes", causes.data);
	record_number(out, "sum", tally->latency.sum);
	record_number(out, "max", tally->latency.max);
	record_text(out, "buckets", buckets.data);
	record_end(out);
}

/* Takes the next KEY:COUNT of a list. A bad one stays, so that `*list` is not NULL at the end. */
static bool next_pair(char **list, uint64_t key_limit, uint64_t *key, uint64_t *count)
{
	char *rest = *list, *pair = strsep(&rest, ",");

	if (parse_u64(strsep(&pair, ":"), key) || *key >= key_limit || parse_u64(pair, count))
		return false;
	*list = rest;
	return true;
}

static int get_tally(const struct record *record, struct bench_tally *tally)
{
	const char *bucket_list = record_get(record, "buckets");
	const char *cause_list = record_get(record, "causes");
	CLEANUP(arena_release) struct arena arena = { 0 };
	char *buckets = arena_strdup(&arena, bucket_list),
	     *causes = arena_strdup(&arena, cause_list);
	uint64_t key, count;

	while (next_pair(&buckets, HISTOGRAM_BUCKETS, &key, &count)) {
		tally->latency.buckets[key] += count;
		tally->latency.count += count;
	}
	while (next_pair(&causes, UINT64_MAX, &key, &count))
		bench_failures_add(&tally->failures, key, count);
	tally->failures.count = number(record, "failures");
	tally->workers = number(record, "workers");
	tally->worker_ns = number(record, "worker_ns");
	tally->end_ns = number(record, "busy_ns");
	tally->latency.sum = number(record, "sum");
	tally->latency.max = number(record, "max");
	return buckets || causes ? -EPROTO : 0;
}

static int add_tally(const struct record *record, struct bench_result *result)
{
	const char *name = record_get(record, "device");
	uint64_t host = number(record, "host");
	struct stage stage = { number(record, "region"), number(record, "run"),
			       number(record, "step") };
	struct bench_tally tally = { 0 };

	if (!result->phases.count)
		bench_result_prepare(result);
	for (size_t i = 0; i < result->devices.count; i++) {
		const struct bench_device *device = result->devices.items[i];

		if (device->host->id == host && streq(device->name, name))
			return get_tally(record, &tally) ?:
							   bench_result_add(result, stage, i, &tally);
	}
	return -EPROTO;
}

int bench_wire_get(char *text, struct bench_result *result)
{
	struct record record;
	int err = 0;

	while (!err && record_next(&text, &record)) {
		if (record_is(&record, "host"))
			add_host(&record, result);
		else if (record_is(&record, "tally"))
			err = add_tally(&record, result);
		else
			err = add_host_detail(&record, result);
	}
	return err;
}

/* Clones of one VM image often share their name. */
static void name_hosts_apart(struct bench_result *result)
{
	for (size_t i = result->hosts.count; i-- > 0;) {
		struct bench_host *host = result->hosts.items[i];
		size_t namesakes = 0;

		for (size_t earlier = 0; earlier < i; earlier++)
			namesakes += streq(result->hosts.items[earlier]->name, host->name);
		if (namesakes)
			host->name =
				arena_printf(&result->arena, "%s#%zu", host->name, namesakes + 1);
	}
}

static const struct bench_host *first_on_machine(const struct bench_result *result,
						 const struct bench_host *host)
{
	array_for_each_pointer(other, &result->hosts)
		if (streq(other->boot_id, host->boot_id))
			return other;
	return host;
}

int bench_wire_finish_result(struct bench_result *result)
{
	name_hosts_apart(result);
	result->plan.procs = 0;
	array_for_each_pointer(device, &result->devices) {
		result->plan.procs += device->workers;
		device->label = result->hosts.count == 1 ?
					device->name :
					arena_printf(&result->arena, "%s:%s", device->host->name,
						     device->name);
		if (device->peers && device->peers_are_local && result->hosts.count > 1)
			device->peers = arena_printf(&result->arena, "%s on %s", device->peers,
						     first_on_machine(result, device->host)->name);
	}
	return bench_result_is_complete(result) ? 0 : -EPROTO;
}
