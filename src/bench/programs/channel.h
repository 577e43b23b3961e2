/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An executable's end of the socket to the rdmacost that started it. See bench/wire.h. */
#pragma once

#include "bench/wire.h"

struct role {
	uint64_t host, workers; /* 0 workers leaves their number to rdmacost */
	bool leads;		/* speaks for its host */
	bool reports;		/* hands over the result */
};

/* Takes the socket from the arguments. Exits if a person started the program. */
int channel_open(int argc, char **argv);
/* Sends `lines` and empties the buffer. Exits if rdmacost has gone. */
void channel_send(int channel, struct buffer *lines);
void channel_send_error(int channel, const char *text);
/* For struct observer, with the address of the channel as its context. */
int channel_send_progress(void *channel, const struct progress *progress);
/* Sends `lines` and then `ready`, and waits for the orders. They stay empty if there are none. */
void channel_ask(int channel, struct buffer *lines, struct role role, struct buffer *orders);
