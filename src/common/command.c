// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/command.h"

#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "config.h"

enum {
	OPTION_FORMAT = 0x100,
	OPTION_JSON,
	OPTION_WRITE,
	OPTION_HELP,
	OPTION_VERSION,
};

static const struct option common_options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "write", required_argument, NULL, OPTION_WRITE },
	{ "help", no_argument, NULL, OPTION_HELP },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ 0 },
};

static VPRINTF_LIKE(2) void say(const struct command *point_at, const char *format,
				va_list arguments)
{
	AUTO_FREE char *text = xvasprintf(format, arguments);
	AUTO_FREE char *safe = text_printable(text);

	if (point_at)
		fprintf(stderr, "rdmacost: %s (see 'rdmacost %s --help')\n", safe, point_at->name);
	else
		fprintf(stderr, "rdmacost: %s\n", safe);
}

void notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(NULL, format, arguments);
	va_end(arguments);
}

int fail(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(NULL, format, arguments);
	va_end(arguments);
	return status;
}

int fail_usage(const struct command *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(command, format, arguments);
	va_end(arguments);
	return STATUS_USAGE;
}

static const char *format_names(const struct command *command)
{
	return command->offers_prometheus ? "table, json or prometheus" : "table or json";
}

static void print_help(const struct command *command)
{
	printf("Usage: rdmacost %s %s\n\n%s.\n\nOptions:\n%s", command->name, command->usage,
	       command->summary, command->help ?: "");
	printf("      --format FORMAT   %s\n"
	       "      --json            short for --format json\n"
	       "      --write FILE      replace FILE atomically with the result\n"
	       "  -h, --help            show this help\n"
	       "  -V, --version         show the version\n",
	       format_names(command));
	if (command->more_help)
		command->more_help(stdout);
	printf("\nSee also rdmacost-%s(1).\n", command->name);
}

static int choose_format(const struct command *command, const char *name, struct output *output)
{
	if (streq(name, "table"))
		output->format = FORMAT_TABLE;
	else if (streq(name, "json"))
		output->format = FORMAT_JSON;
	else if (streq(name, "prometheus") && command->offers_prometheus)
		output->format = FORMAT_PROMETHEUS;
	else
		return fail_usage(command, "--format takes %s, not '%s'", format_names(command),
				  name);
	output->format_given = true;
	return 0;
}

static struct option *with_common_options(const struct option *options)
{
	struct option *all;
	size_t count = 0;

	while (options && options[count].name)
		count++;
	all = xcalloc(count + ARRAY_SIZE(common_options), sizeof(*all));
	if (count)
		memcpy(all, options, count * sizeof(*all));
	memcpy(all + count, common_options, sizeof(common_options));
	return all;
}

static void explain_bad_option(const struct command *command, int option, const char *word)
{
	if (option == ':')
		fail_usage(command, "%s needs a value", word);
	else if (!optopt)
		fail_usage(command, "unknown or ambiguous option '%s'", word);
	else if (starts_with(word, "--") && strchr(word, '='))
		fail_usage(command, "%.*s takes no value", (int)strcspn(word, "="), word);
	else
		fail_usage(command, "unknown option '-%c'", optopt);
}

int next_option(const struct command *command, int argc, char **argv, const char *letters,
		const struct option *options, struct output *output)
{
	/* getopt wants its ordering mark before the colon that silences it. */
	int marks = (int)strspn(letters, "+-");
	AUTO_FREE char *all_letters = xasprintf("%.*s:%shV", marks, letters, letters + marks);
	AUTO_FREE struct option *all = with_common_options(options);

	for (;;) {
		int option = getopt_long(argc, argv, all_letters, all, NULL);

		switch (option) {
		case OPTION_FORMAT:
		case OPTION_JSON:
			if (choose_format(command, option == OPTION_JSON ? "json" : optarg, output))
				return OPTION_BAD;
			break;
		case OPTION_WRITE:
			output->path = optarg;
			break;
		case 'h':
		case OPTION_HELP:
			print_help(command);
			exit(STATUS_DONE);
		case 'V':
		case OPTION_VERSION:
			puts("rdmacost " RDMACOST_VERSION);
			exit(STATUS_DONE);
		case ':':
		case '?':
			explain_bad_option(command, option, argv[optind - 1]);
			return OPTION_BAD;
		default:
			return option;
		}
	}
}

int option_number(const char *option, const char *text, uint64_t low, uint64_t high,
		  uint64_t *value)
{
	if (!parse_u64(text, value) && *value >= low && *value <= high)
		return 0;
	return fail(STATUS_USAGE,
		    "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
		    low, high, text);
}

int option_seconds(const char *option, const char *text, double *seconds)
{
	if (!parse_decimal(text, seconds) && *seconds >= 0.001 && *seconds <= 1e6)
		return 0;
	return fail(STATUS_USAGE, "%s takes seconds from 0.001 to 1000000, not '%s'", option, text);
}
