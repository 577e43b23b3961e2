// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pages/pages.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "common/meter.h"
#include "common/options.h"
#include "pages/print.h"

struct dump_meter {
	struct dump_progress progress;
	struct meter line;
	uint64_t file_size; /* 0 for a pipe */
};

static void show_progress(struct dump_progress *progress, uint64_t file_bytes, uint64_t records)
{
	struct dump_meter *meter = (struct dump_meter *)progress;
	bool has_end = meter->file_size >= file_bytes;

	meter_show(&meter->line, "read %s%s%s, %" PRIu64 " record%s", format_bytes(file_bytes).text,
		   has_end ? " of " : "", has_end ? format_bytes(meter->file_size).text : "",
		   records, plural(records));
}

static int read_dump(const char *path, struct dump *dump)
{
	const char *name = input_name(path);
	struct dump_meter meter = { { show_progress }, meter_start() };
	struct error error;
	AUTO_CLOSE int fd = dump_open(path, &error);
	struct stat file;
	int err;

	if (fd < 0)
		return fail(fd == -EDEADLK ? STATUS_REFUSED : STATUS_USAGE, "%s: %s", name,
			    error.text);
	if (!fstat(fd, &file) && S_ISREG(file.st_mode))
		meter.file_size = (uint64_t)file.st_size;
	/* Nobody wants a meter across what they are pasting. */
	err = dump_read(fd, dump, isatty(fd) ? NULL : &meter.progress, &error);
	meter_clear(&meter.line);
	return err ? fail(err == -EIO ? STATUS_FAILED : STATUS_USAGE, "%s: %s", name, error.text) :
		     0;
}

static int take_page_size(void *target, char *text)
{
	uint64_t *size = target;

	if (!parse_size(text, size) && powerof2(*size) && *size >= 4 * KIB && *size <= MIB)
		return 0;
	return fail(
		STATUS_USAGE,
		"--page-size takes a power of two from 4K to 1M, such as 65536 or 64K, not '%s'",
		text);
}

static int parse_options(const struct command *command, int argc, char **argv, struct dump *dump,
			 struct stack_choice *choice, struct output *output)
{
	const struct option_row options[] = {
		{ "page-size", 0, "SIZE", "of the machine that wrote a saved dump (4096)",
		  .take = take_page_size, &dump->page_size },
		{ "top", 0, "N", "list the N largest stacks (5)", .number = &choice->top, 0,
		  1000000 },
		{ "module", 0, "NAME", "list only that owner's stacks", .text = &choice->module },
		{ 0 },
	};
	int status = options_parse(command, options, output, argc, argv);

	if (!status && argc - optind != 1)
		return fail_usage(command, "give one FILE, or - for standard input");
	return status;
}

static bool has_owner(const struct owners *owners, const char *module)
{
	array_for_each_pointer(owner, &owners->modules)
		if (streq(owner->module, module))
			return true;
	return false;
}

static int run_pages(const struct command *command, int argc, char **argv)
{
	CLEANUP(dump_release) struct dump dump = { 0 };
	struct stack_choice choice = { .top = 5 };
	AUTO_OUTPUT struct output output = { 0 };
	int status = parse_options(command, argc, argv, &dump, &choice, &output);

	status = status ?: output_open(&output, stdout);
	status = status ?: read_dump(argv[optind], &dump);
	if (status)
		return status;
	if (choice.module && !has_owner(&dump.owners, choice.module))
		notice("'%s' owns nothing in this dump", choice.module);
	if (output.format == FORMAT_JSON)
		json_print(output.stream, dump_json(&dump, choice));
	else
		render_pages(output.stream, &dump, choice);
	return output_commit(&output);
}

const struct command command_pages = {
	.name = "pages",
	.summary = "Sum a page_owner, allocinfo or vmallocinfo dump by owner",
	.usage = "[OPTION...] FILE",
	.run = run_pages,
};
