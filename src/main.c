// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <locale.h>

#include "base/text.h"
#include "base/words.h"
#include "common/command.h"
#include "config.h"

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,

FOR_EACH_COMMAND(DECLARE)

static const struct command *const commands[] = { FOR_EACH_COMMAND(ADDRESS) NULL };

static const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (streq((*command)->name, name))
			return *command;
	return NULL;
}

static int print_overview(void)
{
	puts("Usage: rdmacost [COMMAND] [OPTION...]\n\n"
	     "Shows what RDMA NICs cost this host, and gets it back safely.\n\nCommands:");
	for (const struct command *const *command = commands; *command; command++)
		printf("  %-9s %s\n", (*command)->name, (*command)->summary);
	puts("\nWith no command it runs report. 'rdmacost COMMAND --help' lists the options.\n"
	     "No RDMA hardware at hand? Try 'rdmacost --example spark'.");
	return STATUS_DONE;
}

/* Otherwise a file or socket of ours would take a closed one's number, and get its messages.
 * A result that has nowhere to go is still an error. */
static bool open_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && errno == EBADF &&
		    open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_RDWR) != fd)
			return false;
	return true;
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : NULL;
	const struct command *command = command_named(first);

	if (!open_standard_descriptors())
		return STATUS_FAILED;
	/* For the width of characters only: numbers and messages must not vary. */
	setlocale(LC_CTYPE, "");
	if (command)
		return command->run(command, argc - 1, argv + 1);
	if (streq_any(first, "help", "--help", "-h")) {
		command = argc > 2 ? command_named(argv[2]) : NULL;
		if (!command)
			return print_overview();
		return command->run(command, 2, (char *[]){ argv[2], (char[]){ "--help" }, NULL });
	}
	return command_report.run(&command_report, argc, argv);
}
