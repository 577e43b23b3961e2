/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between the `trace` command and its tracers. */
#pragma once

#include <sys/utsname.h>

#include "common/command.h"
#include "common/print_owners.h"
#include "trace/loop.h"
#include "trace/print_verbs.h"

struct trace_args {
	const char *tracer;
	double seconds; /* 0 for no limit */
	char **command; /* NULL if there is none */
	struct output output;
	struct trace_loop loop;
	struct utsname system;

	bool events; /* dma and verbs */
	/* verbs */
	uint64_t pid;
	const char *cgroup;
	struct verbs_view view;
	/* dma */
	struct strings devices;
	bool callers;
	/* alloc */
	struct stack_choice stacks;
	double linger_seconds;
};

/* Where results go without --write: standard output is the command's, if there is one. */
static inline FILE *trace_stream(const struct trace_args *args)
{
	return args->command ? stderr : stdout;
}

static inline bool trace_follows_events(const struct trace_args *args)
{
	return args->events && args->output.stream == trace_stream(args);
}

/* Prints a result, as one more JSON line if it follows such lines, and frees it. */
void trace_print_json(const struct trace_args *args, struct json_object *document);

/* Once attached: runs the command and waits for the trace's end. Returns an exit status, or 0. */
int trace_wait(struct trace_args *args);

/* These trace, and print the result to the open output. They return an exit status, or 0. */
int trace_verbs(struct trace_args *args);
int trace_dma(struct trace_args *args);
int trace_alloc(struct trace_args *args);
