// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_alloc.h"

#include <inttypes.h>

#include "base/units.h"
#include "common/table.h"

void alloc_trace_print(FILE *out, const struct alloc_trace *trace, struct stack_choice choice)
{
	print_toned(out, TONE_STRONG, "%s of kernel memory was taken in %.1f s and is still held.",
		    format_bytes(trace->owners.total_bytes).text, trace->seconds);
	fputc('\n', out);
	print_wrapped(
		out, "",
		"Method: BPF on the page allocator, for the whole host. The page cache and the memory of processes are left out.");
	print_line(out, "Not attributed: %s. Lost events: %" PRIu64 ".",
		   format_bytes(trace->unattributed_bytes).text, trace->lost_events);
	array_for_each_pointer(note, &trace->notes)
		print_wrapped(out, "Note: ", "%s", note);
	fputc('\n', out);
	render_owners(out, &trace->owners, choice);
}

struct json_object *alloc_trace_json(const struct alloc_trace *trace, struct stack_choice choice)
{
	struct json_object *document = json_document("trace alloc");

	json_put_text(document, "method", "measured");
	json_put_text(document, "kernel", trace->kernel);
	json_put_double(document, "seconds", trace->seconds);
	json_put_u64(document, "page_size", trace->page_size);
	if (trace->settled == TRUTH_UNKNOWN)
		json_put(document, "settled", NULL);
	else
		json_put_bool(document, "settled", trace->settled == TRUTH_YES);
	json_put_u64(document, "unattributed_bytes", trace->unattributed_bytes);
	json_put_u64(document, "lost_events", trace->lost_events);
	json_put_owners(document, &trace->owners, choice);
	json_put_texts(document, "notes", &trace->notes);
	return document;
}
