/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tables and prose for people. All text is made printable on its way out. */
#pragma once

#include <libsmartcols.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/macros.h"

enum {
	PAGE_WIDTH = 80,
};

enum tone {
	TONE_PLAIN,
	TONE_STRONG,
	TONE_GOOD,
	TONE_WARNING,
	TONE_BAD,
};

bool terminal_can_redraw(FILE *out);
/* On such a terminal only, and never under NO_COLOR. */
bool colour_wanted(FILE *out);
/* One run of text, with no line end. */
PRINTF_LIKE(3) void print_toned(FILE *out, enum tone tone, const char *format, ...);
/* One line, however long. */
PRINTF_LIKE(2) void print_line(FILE *out, const char *format, ...);
/* A shell command that fits the page, and still runs when it is copied. */
void print_command(FILE *out, const char *indent, const char *command);
/* A paragraph wrapped to the page. It starts with `lead`, and goes on below the lead's end. */
PRINTF_LIKE(3) void print_wrapped(FILE *out, const char *lead, const char *format, ...);

DEFINE_CLEANUP(struct libscols_table *, scols_unref_table)
#define AUTO_TABLE CLEANUP(scols_unref_table_pointer)

struct libscols_table *table_new(FILE *out);
/* `flags` are SCOLS_FL_*. */
void table_column(struct libscols_table *table, const char *heading, int flags);
/* `parent` is NULL unless a column has SCOLS_FL_TREE. */
struct libscols_line *table_row(struct libscols_table *table, struct libscols_line *parent);
PRINTF_LIKE(3) void table_cell(struct libscols_line *row, size_t column, const char *format, ...);
void table_tone(struct libscols_line *row, size_t column, enum tone tone);
void table_print(struct libscols_table *table);
