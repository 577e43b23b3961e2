// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include "config.h"
#include "trace/alloc.h"
#include "trace/print_alloc.h"

#if HAVE_BPF

int trace_alloc(struct trace_request *request)
{
	AUTO_ALLOC_TRACE struct alloc_trace trace = { .kernel = request->system.release };
	AUTO_ALLOC_TRACER struct alloc_tracer *tracer = NULL;
	AUTO_JSON struct json_object *document = NULL;
	struct error error;
	int status;

	if (alloc_tracer_attach(&trace, &tracer, &error))
		return fail(STATUS_FAILED, "cannot trace: %s", error.text);
	status = trace_wait(request);
	if (status)
		return status;
	if (request->command)
		alloc_tracer_settle(tracer, &request->session, request->linger_seconds);
	alloc_tracer_finish(tracer, &request->session);

	if (request->output.format == FORMAT_JSON) {
		document = alloc_trace_json(&trace, request->stacks);
		json_print(request->output.stream, document);
	} else {
		render_alloc_trace(request->output.stream, &trace, request->stacks);
	}
	return 0;
}

#endif
