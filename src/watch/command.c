// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "watch/print.h"

#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "common/source.h"
#include "common/table.h"
#include "machine/collect/collect.h"

#define CLEAR_SCREEN "\033[H\033[J"

struct watch {
	double interval;
	uint64_t count; /* 0 for no end */
	struct source source;
	struct output output;
	struct growth growth;
	bool follows_owners;
	struct following following;
};

static volatile sig_atomic_t stopping;

static void stop(int number)
{
	stopping = 1;
}

static void watch_release(struct watch *watch)
{
	following_release(&watch->following);
	growth_release(&watch->growth);
	output_release(&watch->output);
	source_release(&watch->source);
}

static int parse_options(const struct command *command, int argc, char **argv, struct watch *watch)
{
	const struct option_row options[] = {
		{ "interval", 0, "S", "seconds between samples (2)", .seconds = &watch->interval },
		{ "count", 0, "N", "stop after N samples", .number = &watch->count, 1, UINT32_MAX },
		{ "by", 0, "KEY",
		  "follow each process, job, cgroup, user or device's regions instead",
		  .set = &watch->follows_owners, .take = take_owner_key, &watch->following.by },
		SOURCE_OPTIONS(&watch->source),
		{ 0 },
	};

	return options_parse(command, options, &watch->output, argc, argv);
}

static bool writes_to_terminal(const struct output *output)
{
	return (!output->path || streq(output->path, "-")) && isatty(STDOUT_FILENO);
}

static int show(struct watch *watch)
{
	struct output *output = &watch->output;
	bool redraw =
		writes_to_terminal(output) && watch->count != 1 && terminal_can_redraw(stdout);
	int status = output_open(output, stdout);

	if (status)
		return status;
	if (output->format == FORMAT_JSON) {
		json_print_line(output->stream,
				growth_json(&watch->growth,
					    watch->follows_owners ? &watch->following : NULL,
					    time(NULL)));
		return output_commit(output);
	}
	if (redraw)
		fputs(CLEAR_SCREEN, output->stream);
	else if (watch->growth.samples > 1 && output->stream == stdout)
		fputc('\n', output->stream);
	if (watch->follows_owners)
		render_following(output->stream, &watch->growth, &watch->following);
	else
		render_watch(output->stream, &watch->growth);
	return output_commit(output);
}

/* DEVICE was resolved once, so a function stays chosen when its RDMA device or netdev goes. */
static void copy_selection(const struct machine *from, struct machine *to)
{
	to->has_selection = from->has_selection;
	array_for_each_pointer(function, &to->functions) {
		const struct function *first = map_get(&from->functions_by_name, function->name);

		function->selected = first && first->selected;
	}
}

static void sleep_until(int64_t due_ns)
{
	sigset_t stops, others;
	int64_t left;

	/* Blocked outside ppoll(), or one could arrive between the test and the sleep. */
	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	sigprocmask(SIG_BLOCK, &stops, &others);
	while (!stopping && (left = due_ns - monotonic_ns()) > 0)
		ppoll(NULL, 0, &(struct timespec){ left / 1000000000, left % 1000000000 }, &others);
	sigprocmask(SIG_SETMASK, &others, NULL);
}

static void sample_owners(struct watch *watch)
{
	AUTO_MACHINE struct machine *machine = collect_owners(watch->source.host, QUEUES_NEVER);

	copy_selection(watch->source.machine, machine);
	following_sample(&watch->following, &watch->growth, machine);
}

static int sample_until_stopped(struct watch *watch)
{
	int64_t start = monotonic_ns(), step = (int64_t)(watch->interval * 1e9);

	growth_sample(&watch->growth, watch->source.machine, 0);
	if (watch->follows_owners)
		following_sample(&watch->following, &watch->growth, watch->source.machine);
	for (;;) {
		AUTO_MACHINE struct machine *machine = NULL;
		int status = show(watch);

		if (status || watch->growth.samples == watch->count)
			return status;
		/* A slow sample skips its turn; there is no catching up. */
		sleep_until(start + ((monotonic_ns() - start) / step + 1) * step);
		if (!stopping)
			machine = collect_figures(watch->source.host);
		if (stopping)
			return STATUS_DONE;
		copy_selection(watch->source.machine, machine);
		growth_sample(&watch->growth, machine, (double)(monotonic_ns() - start) / 1e9);
		if (watch->follows_owners)
			sample_owners(watch);
	}
}

static void explain_unknown(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		if (!machine_shows(machine, function) || memory_live_bytes(&function->memory).known)
			continue;
		notice("%s has no live figure; 'rdmacost %s' says why", function->name,
		       function->name);
		return;
	}
}

static int run_watch(const struct command *command, int argc, char **argv)
{
	CLEANUP(watch_release) struct watch watch = { .interval = 2 };
	struct sigaction action = { .sa_handler = stop, .sa_flags = SA_RESTART | SA_RESETHAND };
	int status = parse_options(command, argc, argv, &watch);

	status = status ?: source_load(&watch.source);
	status = status ?: source_select(&watch.source, argv + optind, argc - optind);
	if (status)
		return status;
	if (!watch.output.format_given && !writes_to_terminal(&watch.output))
		watch.output.format = FORMAT_JSON;
	watch.following.only_uid = source_only_uid(&watch.source);
	if (!watch.follows_owners)
		explain_unknown(watch.source.machine);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	return sample_until_stopped(&watch);
}

const struct command command_watch = {
	.name = "watch",
	.summary = "Show how each function's or owner's memory grows",
	.usage = "[OPTION...] [DEVICE...]",
	.run = run_watch,
};
