// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>

#include "ah/counts.h"
#include "ah/print.h"
#include "base/cleanup.h"
#include "base/text.h"
#include "common/options.h"
#include "common/runner.h"

#define PRELOAD_OBJECT "librdmacost-ah-preload.so"

static int parse_options(const struct command *command, int argc, char **argv,
			 struct ah_settings *settings, struct output *output)
{
	int64_t max_age_ms = AH_DEFAULT_MAX_AGE_MS;
	bool share = false, share_mlx5 = false;
	const struct option_row options[] = {
		{ "share", 0, NULL, "hand out one handle for identical attributes on a PD",
		  .set = &share },
		{ "share-mlx5", 0, NULL, "the same, on mlx5 and hns devices too",
		  .set = &share_mlx5 },
		{ "max-age", 0, "SECONDS", "stop handing a handle out at this age (1)",
		  .milliseconds = &max_age_ms },
		{ 0 },
	};

	if (options_parse(command, options, output, argc, argv))
		return STATUS_USAGE;
	settings->mode = share_mlx5 ? AH_SHARE_ALL : share ? AH_SHARE : AH_COUNT;
	settings->max_age_ms = max_age_ms;
	return optind < argc ? 0 : fail_usage(command, "name a command to run");
}

static int set_variable(const char *name, const char *first, const char *second)
{
	bool both = first && *first && second && *second;
	AUTO_FREE char *value = xasprintf("%s%s%s", first ?: "", both ? ":" : "", second ?: "");

	if (setenv(name, value, true))
		return fail(STATUS_WRAPPER_FAILED, "cannot set %s: %s", name, strerror(errno));
	return 0;
}

/* `held` gets a descriptor that must stay open while the command runs, if one is needed. */
static int add_preload_object(int *held)
{
	AUTO_FREE char *path = helper_path("src/libah", PRELOAD_OBJECT);

	if (!path)
		return fail(STATUS_WRAPPER_FAILED,
			    "cannot find " PRELOAD_OBJECT
			    ": it is built only where libibverbs and its headers are installed");
	/* LD_PRELOAD has no way to quote its separators. */
	if (strpbrk(path, " :$")) {
		*held = open(path, O_RDONLY | O_CLOEXEC);
		if (*held < 0)
			return fail(STATUS_WRAPPER_FAILED, "cannot open %s: %s", path,
				    strerror(errno));
		free(path);
		path = xasprintf("/proc/%d/fd/%d", getpid(), *held);
	}
	return set_variable("LD_PRELOAD", getenv("LD_PRELOAD"), path);
}

static int prepare_environment(const struct ah_settings *settings, int *held)
{
	char text[AH_SETTINGS_SIZE];

	ah_settings_format(settings, text);
	if (add_preload_object(held) || set_variable(AH_SETTINGS_VARIABLE, text, NULL))
		return STATUS_WRAPPER_FAILED;
	/* A program built with gcc's AddressSanitizer would refuse to start under any preload. */
	return set_variable("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
}

static int run_and_count(struct ah_settings *settings, struct ah_use *use)
{
	CLEANUP(ah_ledger_file_release) struct ah_ledger_file file = { .fd = -1 };
	AUTO_CLOSE int preload_object = -1;
	struct runner runner;
	struct error error;
	int status;

	if (ah_ledger_file_create(&file, settings, &error))
		return fail(STATUS_WRAPPER_FAILED, "%s", error.text);
	if (prepare_environment(settings, &preload_object) || runner_open(&runner, use->command))
		return STATUS_WRAPPER_FAILED;
	status = runner_start(&runner);
	runner_close(&runner);
	if (status)
		return status;
	use->status = runner.status;
	use->signal = runner.signal;
	use->sharing = settings->mode != AH_COUNT;
	use->max_age_ms = settings->max_age_ms;
	ah_ledger_file_read(&file, settings->mode, use);
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct ah_settings settings = { 0 };
	CLEANUP(ah_use_release) struct ah_use use = { 0 };
	AUTO_FREE char *path = NULL;
	AUTO_OUTPUT struct output output = { 0 };
	struct error error;
	int status;

	if (parse_options(command, argc, argv, &settings, &output))
		return runner_find_dashes(argc, argv) ? STATUS_WRAPPER_FAILED : STATUS_USAGE;
	ah_task_identify(&use.task);
	if (output.path && ah_task_expand(&use.task, output.path, &path, &error))
		return fail(STATUS_WRAPPER_FAILED, "--write: %s", error.text);
	output.path = path;
	if (output_open(&output, stderr))
		return STATUS_WRAPPER_FAILED;
	use.command = argv + optind;
	status = run_and_count(&settings, &use);
	if (status)
		return status;
	if (output.format == FORMAT_JSON)
		json_print(output.stream, ah_use_json(&use));
	else
		ah_use_print(output.stream, &use);
	return output_commit(&output) ? STATUS_WRAPPER_FAILED : use.status;
}

static void list_patterns(FILE *out)
{
	fputs("\nIn the FILE of --write, %h is the host, %r the rank, %j the job and %p the pid.\n",
	      out);
}

const struct command command_ah = {
	.name = "ah",
	.summary = "Count, or share, a program's address handles",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]",
	.more_help = list_patterns,
	.stops_at_operand = true,
	.run = run,
};
