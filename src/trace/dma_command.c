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
	const struct trace_args *args = context;

	if (args->output.format == FORMAT_JSON)
		json_print_line(trace_stream(args), dma_event_json(event));
	else
		dma_event_print(trace_stream(args), event);
	fflush(trace_stream(args));
}

static void print_result(const struct trace_args *args, const struct dma_trace *trace)
{
	if (args->output.format == FORMAT_JSON) {
		trace_print_json(args, dma_trace_json(trace));
		return;
	}
	if (trace_follows_events(args))
		fputc('\n', args->output.stream);
	dma_trace_print(args->output.stream, trace);
}

int trace_dma(struct trace_args *args)
{
	AUTO_DMA_TRACE struct dma_trace trace = { .kernel = args->system.release };
	struct dma_options options = { .callers = args->callers,
				       .on_event = args->events ? print_event : NULL,
				       .context = args };
	AUTO_HOST struct host *host = host_open_live(NULL);
	AUTO_DMA_TRACER struct dma_tracer *tracer = NULL;
	struct error error;
	int status;

	if (dma_trace_choose_devices(host, &args->devices, &trace, &options.devices, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	if (dma_tracer_attach(&options, &args->loop, &trace, &tracer, &error))
		return fail(STATUS_FAILED, "cannot trace: %s", error.text);
	/* Nobody should wait for mappings that cannot come. */
	if (!args->command && args->devices.count)
		array_for_each_pointer(note, &trace.notes)
			notice("%s", note);
	array_for_each_pointer(name, &options.devices)
		if (is_pci_address(name))
			dma_trace_device(&trace, name);
	status = trace_wait(args);
	if (status)
		return status;
	dma_tracer_finish(tracer);
	dma_trace_add_domains(host, &trace);
	print_result(args, &trace);
	return 0;
}

#endif
