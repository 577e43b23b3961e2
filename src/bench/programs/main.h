/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Between main.c and the part that differs by executable: local.c or mpi.c. */
#pragma once

#include "bench/command.h"

/*
 * Admits the plan and runs it. Returns an exit status, or 0. Only in the process that is to print
 * the result is it complete.
 */
int bench_measure(struct bench_args *args, struct bench_scope *scope, struct bench_meter *meter);
/* Call it before the first run in that process, to catch a bad --write. An exit status, or 0. */
int bench_check_output(struct output *output);
