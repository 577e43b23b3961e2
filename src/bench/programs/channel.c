// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/programs/channel.h"

#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "base/parse.h"
#include "config.h"

int channel_open(int argc, char **argv)
{
	uint64_t fd;

	if (argc != 3 || parse_u64(argv[1], &fd) || fd > INT_MAX ||
	    fcntl((int)fd, F_SETFD, FD_CLOEXEC)) {
		fputs("This is a part of rdmacost. See 'rdmacost bench --help'.\n", stderr);
		exit(2);
	}
	return (int)fd;
}

void channel_send(int channel, struct buffer *lines)
{
	if (write_all(channel, lines->data, lines->size))
		exit(EXIT_FAILURE);
	buffer_release(lines);
}

void channel_send_error(int channel, const char *text)
{
	struct buffer line = { 0 };

	wire_put_error(&line, text);
	channel_send(channel, &line);
}

int channel_send_progress(void *channel, const struct progress *progress)
{
	AUTO_BUFFER struct buffer line = { 0 };

	wire_put_progress(&line, progress);
	return write_all(*(int *)channel, line.data, line.size);
}

void channel_ask(int channel, struct buffer *lines, struct role role, struct buffer *orders)
{
	record_begin(lines, "ready");
	record_text(lines, "version", RDMACOST_VERSION);
	record_number(lines, "host", role.host);
	record_number(lines, "workers", role.workers);
	record_number(lines, "leads", role.leads);
	record_number(lines, "reports", role.reports);
	record_end(lines);
	channel_send(channel, lines);
	if (read_all(channel, 16 * MIB, orders))
		exit(EXIT_FAILURE);
}
