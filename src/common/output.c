// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <signal.h>

#include "base/text.h"
#include "common/command.h"

static struct replacement *volatile unfinished;
static pid_t writer;

static void remove_and_die(int number)
{
	const struct replacement *file = unfinished;

	/* Our children inherit the handler. */
	if (file && file->temporary && getpid() == writer)
		unlinkat(file->folder, file->temporary, 0);
	raise(number);
}

/* A command that handles a signal itself goes on to its end, and tidies up there. */
static void tidy_up_on_signals(struct replacement *file)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction tidy = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND }, old;

	unfinished = file;
	writer = getpid();
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &tidy, NULL);
}

int output_open(struct output *output, FILE *fallback)
{
	struct error error;

	if (!output->path || streq(output->path, "-")) {
		output->stream = output->path ? stdout : fallback;
		return 0;
	}
	if (replacement_open(&output->file, output->path, 0666, &error))
		return fail(STATUS_FAILED, "%s", error.text);
	tidy_up_on_signals(&output->file);
	output->stream = output->file.stream;
	return 0;
}

int output_commit(struct output *output)
{
	FILE *stream = TAKE(output->stream);
	struct error error;

	if (output->file.stream)
		return replacement_commit(&output->file, &error) ?
			       fail(STATUS_FAILED, "%s", error.text) :
			       0;
	errno = 0;
	if (fflush(stream) || ferror(stream))
		return fail(STATUS_FAILED, "cannot write the result: %s", strerror(errno ?: EIO));
	return 0;
}

void output_release(struct output *output)
{
	replacement_abandon(&output->file);
	unfinished = NULL;
}
