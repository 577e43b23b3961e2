// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/command.h"

#include "base/parse.h"
#include "config.h"
#include "trace/devices.h"
#include "trace/dma.h"
#include "trace/print_dma.h"

#if HAVE_BPF

static void print_event(const struct dma_event *event, void *context)
{
	const struct trace_request *request = context;

	if (request->output.format == FORMAT_JSON) {
		AUTO_JSON struct json_object *document = dma_event_json(event);

		json_print_line(trace_stream(request), document);
	} else {
		render_dma_event(trace_stream(request), event);
	}
	fflush(trace_stream(request));
}

static void print_result(const struct trace_request *request, const struct dma_trace *trace)
{
	bool follows_events = request->events && request->output.stream == trace_stream(request);

	if (request->output.format == FORMAT_JSON) {
		AUTO_JSON struct json_object *document = dma_trace_json(trace);

		(follows_events ? json_print_line : json_print)(request->output.stream, document);
		return;
	}
	if (follows_events)
		fputc('\n', request->output.stream);
	render_dma_trace(request->output.stream, trace);
}

int trace_dma(struct trace_request *request)
{
	AUTO_DMA_TRACE struct dma_trace trace = { .kernel = request->system.release };
	struct dma_options options = { .callers = request->callers,
				       .on_event = request->events ? print_event : NULL,
				       .context = request };
	AUTO_HOST struct host *host = host_open_live(NULL);
	AUTO_DMA_TRACER struct dma_tracer *tracer = NULL;
	struct error error;
	int status;

	if (dma_choose_devices(host, &request->devices, &trace, &options.devices, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	if (dma_tracer_attach(&options, &request->session, &trace, &tracer, &error))
		return fail(STATUS_FAILED, "cannot trace: %s", error.text);
	/* Nobody should wait for mappings that cannot come. */
	if (!request->command && request->devices.count)
		array_for_each_pointer(note, &trace.notes)
			notice("%s", note);
	array_for_each_pointer(name, &options.devices)
		if (is_pci_address(name))
			dma_trace_device(&trace, name);
	status = trace_wait(request);
	if (status)
		return status;
	dma_tracer_finish(tracer);
	dma_add_domains(host, &trace);
	print_result(request, &trace);
	return 0;
}

#endif
