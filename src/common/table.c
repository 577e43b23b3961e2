// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/table.h"

#include <sys/ioctl.h>

#include "base/text.h"

#define RESET "\033[0m"

static const char *const escapes[] = {
	[TONE_PLAIN] = NULL,	     [TONE_STRONG] = "\033[1m", [TONE_GOOD] = "\033[32m",
	[TONE_WARNING] = "\033[33m", [TONE_BAD] = "\033[1;31m",
};

static char *printable(char *taken)
{
	AUTO_FREE char *text = taken;

	return text_printable(text);
}

bool terminal_can_redraw(FILE *out)
{
	return isatty(fileno(out)) && !streq(getenv("TERM"), "dumb");
}

bool colour_wanted(FILE *out)
{
	const char *no_color = getenv("NO_COLOR");

	return !(no_color && *no_color) && terminal_can_redraw(out);
}

void print_toned(FILE *out, enum tone tone, const char *format, ...)
{
	AUTO_FREE char *text = printable(FORMAT_ARGUMENTS(format));

	if (tone != TONE_PLAIN && colour_wanted(out))
		fprintf(out, "%s%s" RESET, escapes[tone], text);
	else
		fputs(text, out);
}

void print_line(FILE *out, const char *format, ...)
{
	AUTO_FREE char *text = printable(FORMAT_ARGUMENTS(format));

	fprintf(out, "%s\n", text);
}

/* A narrower terminal would break the lines itself, inside words. */
static size_t page_width(FILE *out)
{
	struct winsize window = { 0 };

	ioctl(fileno(out), TIOCGWINSZ, &window);
	return window.ws_col && window.ws_col < PAGE_WIDTH ? window.ws_col : PAGE_WIDTH;
}

void print_wrapped(FILE *out, const char *lead, const char *format, ...)
{
	AUTO_FREE char *text = printable(FORMAT_ARGUMENTS(format));
	AUTO_FREE char *safe_lead = text_printable(lead);
	size_t indent = strlen(safe_lead), column = indent, width = page_width(out);
	char *rest = text;

	fputs(safe_lead, out);
	for (const char *word; (word = next_word(&rest));) {
		if (column > indent && column + 1 + strlen(word) > width) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		}
		column += (size_t)fprintf(out, "%s%s", column > indent ? " " : "", word);
	}
	fputc('\n', out);
}

void print_command(FILE *out, const char *indent, const char *command)
{
	AUTO_FREE char *text = text_printable(command);
	size_t column = (size_t)fprintf(out, "%s", indent), width = page_width(out);
	char *rest = text;

	/* A break inside quotes would change the command. */
	if (strchr(text, '\'')) {
		fprintf(out, "%s\n", text);
		return;
	}
	for (const char *word, *space = ""; (word = next_word(&rest)); space = " ") {
		if (*space && column + 1 + strlen(word) + (*rest ? strlen(" \\") : 0) > width) {
			fputs(" \\\n", out);
			column = (size_t)fprintf(out, "%s ", indent);
		}
		column += (size_t)fprintf(out, "%s%s", space, word);
	}
	fputc('\n', out);
}

struct libscols_table *table_new(FILE *out)
{
	struct libscols_table *table = must_exist(scols_new_table());

	scols_table_set_stream(table, out);
	scols_table_enable_colors(table, colour_wanted(out));
	/* Cells are printable already, and are never cut to fit a narrow window. */
	scols_table_enable_noencoding(table, 1);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	return table;
}

/* libsmartcols can loop for ever on text that the locale cannot decode, such as UTF-8 in "C". */
void table_column(struct libscols_table *table, const char *heading, int flags)
{
	AUTO_FREE char *safe = text_printable_in_locale(heading);

	must_exist(scols_table_new_column(table, safe, 0, flags));
	if (flags & SCOLS_FL_TREE)
		scols_table_enable_ascii(table, 1);
}

struct libscols_line *table_row(struct libscols_table *table, struct libscols_line *parent)
{
	return must_exist(scols_table_new_line(table, parent));
}

void table_cell(struct libscols_line *row, size_t column, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *safe = text_printable_in_locale(text);

	scols_line_set_data(row, column, safe);
}

void table_tone(struct libscols_line *row, size_t column, enum tone tone)
{
	scols_cell_set_color(scols_line_get_cell(row, column), escapes[tone]);
}

void table_print(struct libscols_table *table)
{
	scols_print_table(table);
}
