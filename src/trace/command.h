/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between the `trace` command and its two tracers. */
#pragma once

#include <sys/utsname.h>

#include "common/command.h"
#include "common/print_owners.h"
#include "trace/loop.h"

struct trace_args {
	bool traces_dma; /* else allocations */
	double seconds;	 /* 0 for no limit */
	char **command;	 /* NULL if there is none */
	struct output output;
	struct trace_loop loop;
	struct utsname system;

	/* dma */
	struct strings devices;
	bool callers, events;
	/* alloc */
	struct stack_choice stacks;
	double linger_seconds;
};

/* Where results go without --write: standard output is the command's, if there is one. */
static inline FILE *trace_stream(const struct trace_args *args)
{
	return args->command ? stderr : stdout;
}

/* Once attached: runs the command and waits for the trace's end. Returns an exit status, or 0. */
int trace_wait(struct trace_args *args);

/* These trace, and print the result to the open output. They return an exit status, or 0. */
int trace_dma(struct trace_args *args);
int trace_alloc(struct trace_args *args);
