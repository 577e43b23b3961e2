// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/options.h"

#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "base/parse.h"
#include "base/text.h"
#include "config.h"

/* getopt answers with a letter, or with this plus the row's index. */
#define FIRST_ROW 0x100

struct parser {
	const struct command *command;
	struct output *output;
	struct arena arena;
	ARRAY(struct option_row) rows;
	ARRAY(struct option) names;
	const char *letters;
};

static void release_parser(struct parser *parser)
{
	arena_release(&parser->arena);
}

static const char *format_names(const struct command *command)
{
	return command->offers_prometheus ? "table, json or prometheus" : "table or json";
}

/* --json comes here with no name. */
static int take_format(void *target, char *name)
{
	struct parser *parser = target;

	if (!name || streq(name, "json"))
		parser->output->format = FORMAT_JSON;
	else if (streq(name, "table"))
		parser->output->format = FORMAT_TABLE;
	else if (streq(name, "prometheus") && parser->command->offers_prometheus)
		parser->output->format = FORMAT_PROMETHEUS;
	else
		return fail_usage(parser->command, "--format takes %s, not '%s'",
				  format_names(parser->command), name);
	parser->output->format_given = true;
	return 0;
}

static int show_help(void *target, char *value)
{
	struct parser *parser = target;
	const struct command *command = parser->command;

	printf("Usage: rdmacost %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
	       command->summary);
	array_for_each(row, &parser->rows) {
		AUTO_FREE char *name = xasprintf("%s %s", row->name, row->value ?: "");

		printf(row->letter ? "  -%c, " : "      ", row->letter);
		printf("--%-15s %s\n", name, row->help);
	}
	if (command->more_help)
		command->more_help(stdout);
	printf("\nSee also rdmacost-%s(1).\n", command->name);
	exit(STATUS_DONE);
}

static int show_version(void *target, char *value)
{
	puts("rdmacost " RDMACOST_VERSION);
	exit(STATUS_DONE);
}

static void add_rows(struct parser *parser, const struct option_row *rows)
{
	struct arena *arena = &parser->arena;

	for (const struct option_row *row = rows; row->name; row++) {
		struct option name = { row->name, row->value ? required_argument : no_argument,
				       NULL, FIRST_ROW + (int)parser->rows.count };

		*array_push(arena, &parser->rows) = *row;
		*array_push(arena, &parser->names) = name;
		for (int length = 1; row->keeps_prefixes && row->name[length]; length++) {
			name.name = arena_printf(arena, "%.*s", length, row->name);
			*array_push(arena, &parser->names) = name;
		}
		if (row->letter)
			parser->letters = arena_printf(arena, "%s%c%s", parser->letters,
						       row->letter, row->value ? ":" : "");
	}
}

static int take_number(const struct option_row *row, const char *text)
{
	if (!parse_u64(text, row->number) && *row->number >= row->low && *row->number <= row->high)
		return 0;
	return fail(STATUS_USAGE,
		    "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		    row->name, row->low, row->high, text);
}

static int take_time(const struct option_row *row, const char *text)
{
	double seconds;

	if (parse_decimal(text, &seconds) || seconds < 0.001 || seconds > 1e6)
		return fail(STATUS_USAGE, "--%s takes seconds from 0.001 to 1000000, not '%s'",
			    row->name, text);
	if (row->seconds)
		*row->seconds = seconds;
	else
		*row->milliseconds = llround(seconds * 1000);
	return 0;
}

static int take(const struct option_row *row, char *value)
{
	if (row->set)
		*row->set = true;
	if (row->text)
		*row->text = value;
	if (row->number)
		return take_number(row, value);
	if (row->seconds || row->milliseconds)
		return take_time(row, value);
	return row->take ? row->take(row->target, value) : 0;
}

static const struct option_row *find_row(const struct parser *parser, int option)
{
	array_for_each(row, &parser->rows)
		if (option == row->letter || option == FIRST_ROW + (row - parser->rows.items))
			return row;
	return NULL;
}

static int explain_bad_option(const struct command *command, int option, const char *word)
{
	if (option == ':')
		return fail_usage(command, "%s needs a value", word);
	if (!optopt)
		return fail_usage(command, "unknown or ambiguous option '%s'", word);
	if (optopt >= FIRST_ROW)
		return fail_usage(command, "%.*s takes no value", (int)strcspn(word, "="), word);
	return fail_usage(command, "unknown option '-%c'", optopt);
}

int options_parse(const struct command *command, const struct option_row *rows,
		  struct output *output, int argc, char **argv)
{
	CLEANUP(release_parser)
	struct parser parser = { command, output,
				 .letters = command->stops_at_operand ? "+:" : ":" };
	const struct option_row common[] = {
		{ "format", 0, "FORMAT", format_names(command), .take = take_format, &parser },
		{ "json", 0, NULL, "short for --format json", .take = take_format, &parser },
		{ "write", 0, "FILE", "replace FILE atomically with the result",
		  .text = &output->path },
		{ "help", 'h', NULL, "show this help", .take = show_help, &parser,
		  .keeps_prefixes = true },
		{ "version", 'V', NULL, "show the version", .take = show_version,
		  .keeps_prefixes = true },
		{ 0 },
	};
	int option, status = 0;

	add_rows(&parser, rows);
	add_rows(&parser, common);
	array_push(&parser.arena, &parser.names);
	while (!status &&
	       (option = getopt_long(argc, argv, parser.letters, parser.names.items, NULL)) != -1) {
		const struct option_row *row = find_row(&parser, option);

		status = row ? take(row, optarg) :
			       explain_bad_option(command, option, argv[optind - 1]);
	}
	return status;
}
