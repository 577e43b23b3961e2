// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "who/who.h"

#include "common/source.h"
#include "machine/collect/collect.h"

struct args {
	struct source source;
	struct output output;
	struct who who;
	struct who_style style;
	const char *columns;
};

static void release_args(struct args *args)
{
	output_release(&args->output);
	arena_release(&args->who.arena);
	source_release(&args->source);
}

static int parse_options(const struct command *command, int argc, char **argv, struct args *args)
{
	const struct option_row options[] = {
		{ "by", 0, "KEY",
		  "one row for each process (the default), job, cgroup, user or device",
		  .take = take_owner_key, &args->who.by },
		SOURCE_OPTIONS(&args->source),
		{ "list-qps", 0, NULL, "count CQs and QPs even on a kernel where that has a risk",
		  .set = &args->source.lists_qps },
		{ "output", 'o', "LIST", "the table's columns; +LIST adds to the default ones",
		  .text = &args->columns },
		{ "noheadings", 'n', NULL, "print the table's rows and nothing else",
		  .set = &args->style.no_headings },
		{ 0 },
	};
	int status = options_parse(command, options, &args->output, argc, argv);
	struct error error;

	if (!status && who_choose_columns(&args->style, args->who.by, args->columns, &error))
		return fail_usage(command, "%s", error.text);
	return status;
}

static int run_who(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_args) struct args args = { 0 };
	struct source *source = &args.source;
	struct who *who = &args.who;
	int status = parse_options(command, argc, argv, &args);

	status = status ?: source_load_owners(source);
	status = status ?: source_mark_selected(source, argv + optind, argc - optind);
	status = status ?: output_open(&args.output, stdout);
	if (status)
		return status;
	collect_pinned_pages(source->host, source->machine);
	who->machine = source->machine;
	who->only_uid = source_only_uid(source);
	who->owners = rdma_owners_by(&who->arena, who->machine, who->by, who->only_uid);
	who_add_notes(who);
	if (!args.columns)
		who_fit_columns(&args.style, who);
	if (args.output.format == FORMAT_JSON)
		json_print(args.output.stream, who_json(who));
	else
		render_who(args.output.stream, who, &args.style);
	return output_commit(&args.output);
}

const struct command command_who = {
	.name = "who",
	.summary = "Show who holds registered memory and RDMA objects",
	.usage = "[DEVICE...] [OPTION...]",
	.more_help = who_list_columns,
	.run = run_who,
};
