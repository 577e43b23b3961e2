/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The list of commands, which src/meson.build sets. */
#pragma once

#include "common/command.h"

/* NULL if there is none of that name. */
const struct command *command_named(const char *name);
/* The command that `word` is a slip of the finger for, or NULL. */
const struct command *command_resembling(const char *word);
void print_commands(FILE *out);
