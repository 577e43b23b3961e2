/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The bare output of rdma(8), ibv_devinfo, ibstat or lspci, as people paste it. */
#pragma once

#include "host/backend.h"

/* Whether some line of the text is such output. */
bool paste_starts_in(const struct buffer *text);
/* Fails if the text contradicts itself. */
int paste_backend(const struct buffer *text, struct backend **backend, struct error *error);
