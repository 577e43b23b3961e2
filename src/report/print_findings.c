// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Findings for people. Those that say the same of several functions are told once. */
#include "base/buffer.h"
#include "base/text.h"
#include "base/words.h"
#include "common/table.h"
#include "machine/model/policy.h"
#include "report/print.h"

#define INDENT "    "

enum {
	MOST_NAMED = 4,
	MOST_TEXTS = 4,
};

struct group {
	const struct finding **items;
	size_t count;
};

static bool belong_together(const struct finding *a, const struct finding *b)
{
	return streq(a->id, b->id) && a->severity == b->severity &&
	       (a->fix == b->fix || streq(a->fix, b->fix));
}

static void print_title(FILE *out, const struct group *group)
{
	static const enum tone tones[] = {
		[SEVERITY_INFO] = TONE_PLAIN,
		[SEVERITY_WARNING] = TONE_WARNING,
		[SEVERITY_CRITICAL] = TONE_BAD,
	};
	const struct finding *first = group->items[0];
	AUTO_BUFFER struct buffer title = { 0 };
	CLEANUP(map_release) struct map named = { 0 };

	array_for_each_pointer(finding, group) {
		if (!finding->function || map_get(&named, finding->function->name))
			continue;
		map_put(&named, finding->function->name, &named);
		buffer_join(&title, " ", "%s", finding->function->name);
	}
	if (named.count > MOST_NAMED ||
	    title.size + strlen(first->id) + strlen("  critical : ") > PAGE_WIDTH) {
		buffer_truncate(&title, 0);
		buffer_printf(&title, "%zu function%s", named.count, plural(named.count));
	}
	fputs("  ", out);
	print_toned(out, tones[first->severity], "%s", severity_name(first->severity));
	print_line(out, " %s%s%s", first->id, title.size ? ": " : "", buffer_text(&title));
}

static void print_texts(FILE *out, const struct group *group, size_t most)
{
	bool alike = true;

	array_for_each_pointer(finding, group)
		alike &= streq(finding->text, group->items[0]->text);
	if (alike) {
		print_wrapped(out, INDENT, "%s%s", group->count > 1 ? "Each: " : "",
			      group->items[0]->text);
		return;
	}
	for (size_t i = 0; i < group->count && i < most; i++) {
		const struct finding *finding = group->items[i];

		print_wrapped(out, INDENT, "%s%s%s",
			      finding->function ? finding->function->name : "",
			      finding->function ? ": " : "", finding->text);
	}
	if (group->count > most)
		print_line(out, INDENT "and %zu more: see -v", group->count - most);
}

/* The command without the function's name at its end, or 0 if it does not end so. */
static size_t stem_length(const struct finding *finding)
{
	if (!finding->function || !starts_with(finding->command, "rdmacost ") ||
	    !ends_with(finding->command, finding->function->name))
		return 0;
	return strlen(finding->command) - strlen(finding->function->name);
}

static void print_commands(FILE *out, const struct group *group, size_t most)
{
	const struct finding *first = group->items[0];
	AUTO_BUFFER struct buffer command = { 0 };
	size_t stem = stem_length(first);

	if (!first->command)
		return;
	buffer_puts(&command, first->command);
	for (size_t i = 1, printed = 1; i < group->count; i++) {
		const struct finding *finding = group->items[i];

		if (!finding->command || streq(finding->command, command.data))
			continue;
		if (stem && stem_length(finding) == stem &&
		    !strncmp(finding->command, first->command, stem)) {
			buffer_printf(&command, " %s", finding->command + stem);
		} else if (printed++ < most) {
			print_command(out, INDENT "  ", command.data);
			buffer_truncate(&command, 0);
			buffer_puts(&command, finding->command);
		}
	}
	print_command(out, INDENT "  ", command.data);
}

/* Most hosts have the same few, so they get one line. */
static void name_infos(FILE *out, const struct machine *machine)
{
	AUTO_FREE char *text = NULL;
	struct strings ids = { 0 };

	array_for_each(finding, &machine->findings)
		if (finding->severity == SEVERITY_INFO && !strings_have(&ids, finding->id))
			*array_push(NULL, &ids) = finding->id;
	text = strings_join(&ids, ", ");
	if (text)
		print_wrapped(out, "  info ", "%s: see -v", text);
	free(ids.items);
}

void render_policy(FILE *out, const struct machine *machine, bool verbose)
{
	size_t ignored = machine->policy ? machine->policy->ignored_findings.count : 0, kept = 0;
	AUTO_BUFFER struct buffer names = { 0 };

	array_for_each_pointer(function, &machine->functions)
		if (function->kept == TRUTH_YES && machine_shows(machine, function) &&
		    (kept++ < MOST_NAMED || verbose))
			buffer_join(&names, " ", "%s", function->name);
	if (kept > MOST_NAMED && !verbose)
		buffer_printf(&names, " and %zu more", kept - MOST_NAMED);
	if (kept || ignored)
		fputc('\n', out);
	if (kept)
		print_wrapped(out, "", "The site's policy keeps the RDMA of %s.", names.data);
	if (!ignored)
		return;
	print_line(out, "%zu finding%s ignored%s", ignored, ignored > 1 ? "s are" : " is",
		   verbose ? ":" : ": see -v");
	array_for_each(finding, &machine->policy->ignored_findings)
		if (verbose)
			print_line(out, "  %s %s%s%s", severity_name(finding->severity),
				   finding->id, finding->function ? ": " : "",
				   finding->function ? finding->function->name : "");
}

void render_findings(FILE *out, const struct machine *machine, bool verbose)
{
	const struct finding *findings = machine->findings.items;
	AUTO_FREE bool *told = xcalloc(machine->findings.count, sizeof(*told));
	size_t most = verbose ? SIZE_MAX : MOST_TEXTS;

	if (!machine->findings.count)
		return;
	fputc('\n', out);
	print_toned(out, TONE_STRONG, "Findings");
	fputc('\n', out);
	for (size_t i = 0; i < machine->findings.count; i++) {
		struct group group = { 0 };

		if (told[i] || (!verbose && findings[i].severity == SEVERITY_INFO))
			continue;
		*array_push(NULL, &group) = &findings[i];
		for (size_t j = i + 1; j < machine->findings.count; j++) {
			if (told[j] || !belong_together(&findings[i], &findings[j]))
				continue;
			told[j] = true;
			*array_push(NULL, &group) = &findings[j];
		}
		print_title(out, &group);
		print_texts(out, &group, most);
		if (findings[i].fix)
			print_wrapped(out, INDENT, "%s", findings[i].fix);
		print_commands(out, &group, most);
		free(group.items);
	}
	if (!verbose)
		name_infos(out, machine);
}
