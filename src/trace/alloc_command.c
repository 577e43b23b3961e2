// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include "config.h"
#include "trace/alloc.h"
#include "trace/print_alloc.h"

#if HAVE_BPF

int trace_alloc(struct trace_args *args)
{
	AUTO_ALLOC_TRACE struct alloc_trace trace = { .kernel = args->system.release };
	AUTO_ALLOC_TRACER struct alloc_tracer *tracer = NULL;
	struct error error;
	int status;

	if (alloc_tracer_attach(&trace, &tracer, &error))
		return fail(STATUS_FAILED, "cannot trace: %s", error.text);
	status = trace_wait(args);
	if (status)
		return status;
	if (args->command)
		alloc_tracer_settle(tracer, &args->loop, args->linger_seconds);
	alloc_tracer_finish(tracer, &args->loop);

	if (args->output.format == FORMAT_JSON)
		json_print(args->output.stream, alloc_trace_json(&trace, args->stacks));
	else
		alloc_trace_print(args->output.stream, &trace, args->stacks);
	return 0;
}

#endif
