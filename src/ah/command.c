// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <math.h>

#include "ah/counts.h"
#include "ah/print.h"
#include "base/cleanup.h"
#include "base/text.h"
#include "common/commands.h"
#include "common/wrapped.h"

#define PRELOAD_OBJECT "librdmacost-ah-preload.so"

enum {
	OPTION_SHARE = OPTION_OWN,
	OPTION_SHARE_MLX5,
	OPTION_MAX_AGE,
};

static int parse_options(const struct command *command, int argc, char **argv,
			 struct ah_settings *settings, struct output *output)
{
	static const struct option options[] = {
		{ "share", no_argument, NULL, OPTION_SHARE },
		{ "share-mlx5", no_argument, NULL, OPTION_SHARE_MLX5 },
		{ "max-age", required_argument, NULL, OPTION_MAX_AGE },
		{ 0 },
	};
	double seconds;

	for (;;) {
		switch (next_option(command, argc, argv, "+", options, output)) {
		case OPTION_SHARE:
			if (settings->mode == AH_COUNT)
				settings->mode = AH_SHARE;
			break;
		case OPTION_SHARE_MLX5:
			settings->mode = AH_SHARE_MLX5_TOO;
			break;
		case OPTION_MAX_AGE:
			if (option_seconds("--max-age", optarg, &seconds))
				return STATUS_USAGE;
			settings->max_age_ms = lround(seconds * 1000);
			break;
		case OPTION_END:
			return optind < argc ? 0 : fail_usage(command, "name a command to run");
		default:
			return STATUS_USAGE;
		}
	}
}

/* Where a command is given, 2 could be its own status. */
static int bad_usage_status(int argc, char **argv)
{
	for (int i = 1; i < argc - 1; i++)
		if (streq(argv[i], "--"))
			return STATUS_WRAPPER_FAILED;
	return STATUS_USAGE;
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
	AUTO_FREE char *path = find_part("src/libah", PRELOAD_OBJECT);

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
	CLEANUP(ledger_file_release) struct ledger_file file = { .fd = -1 };
	AUTO_CLOSE int preload_object = -1;
	struct ending ending;
	struct error error;
	int status;

	if (ledger_file_create(&file, settings, &error))
		return fail(STATUS_WRAPPER_FAILED, "%s", error.text);
	status = prepare_environment(settings, &preload_object) ?:
								  run_wrapped(use->command, &ending);
	if (status)
		return status;
	use->status = ending.status;
	use->signal = ending.signal;
	use->sharing = settings->mode != AH_COUNT;
	use->max_age_ms = settings->max_age_ms;
	ledger_file_read(&file, settings->mode, use);
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct ah_settings settings = { .max_age_ms = AH_DEFAULT_MAX_AGE_MS };
	CLEANUP(ah_use_release) struct ah_use use = { 0 };
	AUTO_OUTPUT struct output output = { 0 };
	int status;

	if (parse_options(command, argc, argv, &settings, &output))
		return bad_usage_status(argc, argv);
	if (output_open(&output, stderr))
		return STATUS_WRAPPER_FAILED;
	use.command = argv + optind;
	status = run_and_count(&settings, &use);
	if (status)
		return status;
	if (output.format == FORMAT_JSON)
		render_ah_json(output.stream, &use);
	else
		render_ah_table(output.stream, &use);
	return output_commit(&output) ? STATUS_WRAPPER_FAILED : use.status;
}

const struct command command_ah = {
	.name = "ah",
	.summary = "Count, or share, a program's address handles",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]",
	.help = "      --share           hand out one handle for identical attributes on a PD\n"
		"      --share-mlx5      the same, on mlx5 devices too\n"
		"      --max-age SECONDS stop handing a handle out at this age (default 1)\n",
	.run = run,
};
