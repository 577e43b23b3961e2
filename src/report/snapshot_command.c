// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"
#include "base/units.h"
#include "common/json.h"
#include "common/source.h"
#include "common/table.h"
#include "machine/collect/collect.h"
#include "machine/drivers/drivers.h"

struct saved {
	const char *path;
	bool redacted;
	size_t answers, bytes;
};

static void print_saved(const struct output *output, const struct saved *saved,
			const struct machine *machine)
{
	struct json_object *document;

	if (output->format != FORMAT_JSON) {
		print_wrapped(output->stream, "", "Saved %zu function%s (%s%s) to %s.%s",
			      machine->functions.count, plural(machine->functions.count),
			      format_bytes(saved->bytes).text, saved->redacted ? ", redacted" : "",
			      streq(saved->path, "-") ? "standard output" : saved->path,
			      machine->system.root == TRUTH_NO ?
				      " Without root, much of it is unknown." :
				      "");
		return;
	}
	document = json_document("snapshot");
	json_put_text(document, "file", saved->path);
	json_put_bool(document, "redacted", saved->redacted);
	json_put_u64(document, "functions", machine->functions.count);
	json_put_u64(document, "answers", saved->answers);
	json_put_u64(document, "bytes", saved->bytes);
	json_print(output->stream, document);
}

static int save(const struct source *source, struct saved *saved)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct kept_paths kept = drivers_kept_paths(&arena);
	AUTO_BUFFER struct buffer text = { 0 };
	struct error error;
	int err;

	kept.is_policy_word = policy_word_names_something;
	kept.context = source->machine;
	saved->answers = host_write_snapshot(source->host, saved->redacted ? &kept : NULL, &text);
	saved->bytes = text.size;
	if (streq(saved->path, "-")) {
		err = write_all(STDOUT_FILENO, text.data, text.size);
		return err ? fail(STATUS_FAILED, "cannot write the snapshot: %s", strerror(-err)) :
			     0;
	}
	/* Unless redacted, it holds what only root could read. */
	err = file_replace(saved->path, saved->redacted ? 0666 : 0600, text.data, text.size,
			   &error);
	return err ? fail(STATUS_FAILED, "%s", error.text) : 0;
}

static int run_snapshot(const struct command *command, int argc, char **argv)
{
	AUTO_SOURCE struct source source = { 0 };
	AUTO_OUTPUT struct output output = { 0 };
	struct saved saved = { 0 };
	const struct option_row options[] = {
		{ "redact", 0, NULL, "mask the names of hosts and programs, addresses and serials",
		  .set = &saved.redacted },
		SOURCE_OPTIONS(&source),
		{ 0 },
	};
	int status = options_parse(command, options, &output, argc, argv);

	if (status)
		return status;
	if (argc - optind != 1)
		return fail_usage(command, "name one FILE to write, or - for standard output");
	saved.path = argv[optind];
	if (streq(saved.path, output.path))
		return fail_usage(command,
				  "--write is for the summary, and would replace the snapshot");
	status = source_open(&source) ?:
			 output_open(&output, streq(saved.path, "-") ? stderr : stdout);
	if (status)
		return status;
	host_record(source.host);
	status = source_load(&source);
	if (status)
		return status;
	collect_pinned_pages(source.host, source.machine);
	status = save(&source, &saved);
	if (status)
		return status;
	print_saved(&output, &saved, source.machine);
	return output_commit(&output);
}

const struct command command_snapshot = {
	.name = "snapshot",
	.summary = "Record all that the report reads, for --from on any machine",
	.usage = "FILE [OPTION...]",
	.run = run_snapshot,
};
