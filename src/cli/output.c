// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "base/text.h"
#include "cli/command.h"

int output_open(struct output *output, FILE *fallback)
{
	struct error error;

	if (!output->path || streq(output->path, "-")) {
		output->stream = output->path ? stdout : fallback;
		return 0;
	}
	if (replacement_open(&output->file, output->path, 0666, &error))
		return fail(STATUS_FAILED, "%s", error.text);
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
}
