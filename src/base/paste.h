/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Text as people save and mail it. */
#pragma once

#include "base/buffer.h"

/*
 * Turns a whole file into UTF-8 with LF line ends: drops a byte order mark, converts UTF-16 that
 * has one, CRLF, lone CR and no-break spaces, and drops a terminal's colours. -EILSEQ if the UTF-16
 * is broken.
 */
int paste_normalize(struct buffer *text);
/* "gzip" or the like if the file starts as a compressed one does, else NULL. */
const char *paste_compression(const struct buffer *text);
/* Skips a line's indent and mail quote marks, and cuts its trailing white space in place. */
char *paste_unquote(char *line);
