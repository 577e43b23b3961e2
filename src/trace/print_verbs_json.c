// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/verbs/names.h"
#include "trace/print_histogram.h"
#include "trace/print_verbs.h"

static void put_process(struct json_object *object, const struct verb_site *site)
{
	json_put_u64_or_null(object, "pid", site->pid, site->pid);
	json_put_text(object, "command", site->command);
}

static void put_row(struct json_object *object, const struct verb_row *row)
{
	json_put_text(object, "device", row->site.device);
	json_put_text(object, "verb", row->site.verb);
	json_put_u64(object, "calls", row->calls);
	json_put_u64(object, "errors", row->errors);
	json_put_u64_or_null(object, "bytes", verb_has_bytes(row->site.verb), row->bytes);
	json_put_u64(object, "total_ns", row->total_ns);
	json_put_u64(object, "p50_ns", row->p50_ns);
	json_put_u64(object, "p99_ns", row->p99_ns);
	json_put_u64(object, "max_ns", row->max_ns);
}

static void put_command(struct json_object *object, const struct firmware_row *command,
			bool has_queue)
{
	json_put_text(object, "pci", command->pci);
	json_put_text(object, "command", command->command);
	json_put_u64(object, "calls", command->calls);
	json_put_u64(object, "errors", command->errors);
	json_put_u64_or_null(object, "wait_ns", has_queue, command->wait_ns);
	json_put_u64(object, "service_ns", command->service_ns);
	json_put_u64_or_null(object, "max_ns", command->calls, command->max_ns);
	json_put_u64(object, "untimed_calls", command->untimed);
}

struct json_object *verbs_trace_json(const struct verbs_trace *trace)
{
	struct json_object *document = json_document("trace verbs"), *list;

	json_put_text(document, "method", "measured");
	json_put_text(document, "kernel", trace->kernel);
	json_put_text(document, "scope", trace->scope);
	json_put_double(document, "seconds", trace->seconds);
	json_put_u64(document, "lost_events", trace->lost_events);
	json_put_u64(document, "unfinished_calls", trace->unfinished);
	list = json_put_array(document, "verbs");
	array_for_each(row, &trace->verbs) {
		struct json_object *item = json_append_object(list);

		put_process(item, &row->site);
		put_row(item, row);
	}
	list = json_put_array(document, "totals");
	array_for_each(row, &trace->totals) {
		struct json_object *item = json_append_object(list);

		put_row(item, row);
		trace_put_histogram(item, row->times);
	}
	list = json_put_array(document, "firmware");
	array_for_each(command, &trace->firmware)
		put_command(json_append_object(list), command, trace->has_queue);
	json_put_texts(document, "notes", &trace->notes);
	return document;
}

struct json_object *verb_event_json(const struct verb_event_line *event)
{
	struct json_object *document = json_document("trace verbs event");

	json_put_i64(document, "time_ns", event->time_ns);
	put_process(document, &event->site);
	json_put_text(document, "device", event->site.device);
	json_put_text(document, "verb", event->site.verb);
	json_put_i64(document, "errno", event->error);
	json_put_bool(document, "routine", event->is_routine);
	json_put_u64_or_null(document, "bytes", verb_has_bytes(event->site.verb), event->bytes);
	json_put_u64(document, "duration_ns", event->duration_ns);
	return document;
}
