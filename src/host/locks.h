/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The locks by which readers keep out of the way of a run that changes the machine. */
#pragma once

/* A POSIX lock, held by such a run from its start to its end. */
#define LOCK_PATH "/run/rdmacost/lock"
/* Under flock() for as long as a writing child lives, which may be longer than its run. */
#define WRITER_PATH "/run/rdmacost/writer"
