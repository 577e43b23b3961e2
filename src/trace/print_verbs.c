// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_verbs.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "bpf/verbs/names.h"
#include "common/chart.h"

enum {
	PROCESSES_SHOWN = 10,
	COMMANDS_SHOWN = 6, /* of each function */
};

static void add_figure_columns(struct libscols_table *table, const char *const *headings)
{
	for (; *headings; headings++)
		table_column(table, *headings, SCOLS_FL_RIGHT);
}

static void print_rows(FILE *out, const struct verb_rows *rows, uint64_t pid, bool of_one_process)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "DEVICE", 0);
	table_column(table, "VERB", 0);
	add_figure_columns(table, WORDS("CALLS", "ERRORS", "BYTES", "TOTAL", "P50", "P99", "MAX"));
	array_for_each(verb, rows) {
		const uint64_t times[] = { verb->total_ns, verb->p50_ns, verb->p99_ns,
					   verb->max_ns };
		struct libscols_line *row;

		if (of_one_process && verb->site.pid != pid)
			continue;
		row = table_row(table, NULL);
		table_cell(row, 0, "%s", verb->site.device ?: "-");
		table_cell(row, 1, "%s", verb->site.verb);
		table_cell(row, 2, "%" PRIu64, verb->calls);
		table_cell(row, 3, "%" PRIu64, verb->errors);
		table_tone(row, 3, verb->errors ? TONE_BAD : TONE_PLAIN);
		if (verb_has_bytes(verb->site.verb))
			table_cell(row, 4, "%s", format_bytes(verb->bytes).text);
		if (verb_is_idle(verb->site.verb))
			table_cell(row, 5, "waits");
		else
			for (size_t i = 0; i < ARRAY_SIZE(times); i++)
				table_cell(row, 5 + i, "%s", format_duration(times[i]).text);
	}
	table_print(table);
}

struct process_sums {
	const struct verb_row *longest;
	uint64_t calls, errors, bytes, total_ns;
};

struct processes {
	struct arena arena;
	ARRAY(struct process_sums *) list;
};

static int compare_processes(const void *a, const void *b)
{
	const struct process_sums *first = *(struct process_sums *const *)a;
	const struct process_sums *second = *(struct process_sums *const *)b;

	if (first->total_ns != second->total_ns)
		return first->total_ns > second->total_ns ? -1 : 1;
	return first->longest->site.pid < second->longest->site.pid ? -1 : 1;
}

static struct processes sum_processes(const struct verbs_trace *trace)
{
	CLEANUP(map_release) struct map by_pid = { 0 };
	struct processes processes = { 0 };

	array_for_each(verb, &trace->verbs) {
		const char *key = arena_printf(&processes.arena, "%" PRIu64, verb->site.pid);
		struct process_sums *process = map_get(&by_pid, key);

		if (!process) {
			process = arena_new(&processes.arena, struct process_sums);
			process->longest = verb;
			map_put(&by_pid, key, process);
			*array_push(&processes.arena, &processes.list) = process;
		}
		process->calls += verb->calls;
		process->errors += verb->errors;
		process->bytes += verb->bytes;
		process->total_ns += verb_is_idle(verb->site.verb) ? 0 : verb->total_ns;
	}
	array_sort(&processes.list, compare_processes);
	return processes;
}

static struct figure format_pid(uint64_t pid)
{
	struct figure figure = { "-" };

	if (pid)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64, pid);
	return figure;
}

static void print_process_sums(FILE *out, const struct processes *processes, size_t shown)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "PID", SCOLS_FL_RIGHT);
	table_column(table, "COMMAND", 0);
	add_figure_columns(table, WORDS("CALLS", "ERRORS", "BYTES", "TOTAL"));
	table_column(table, "MOST TIME IN", 0);
	for (size_t i = 0; i < shown; i++) {
		const struct process_sums *process = processes->list.items[i];
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", format_pid(process->longest->site.pid).text);
		table_cell(row, 1, "%s", process->longest->site.command ?: "-");
		table_cell(row, 2, "%" PRIu64, process->calls);
		table_cell(row, 3, "%" PRIu64, process->errors);
		table_cell(row, 4, "%s", format_bytes(process->bytes).text);
		table_cell(row, 5, "%s", format_duration(process->total_ns).text);
		table_cell(row, 6, "%s", process->longest->site.verb);
	}
	fputc('\n', out);
	table_print(table);
	if (shown < processes->list.count)
		print_line(out, "%zu more, which -v lists.", processes->list.count - shown);
}

static void print_processes(FILE *out, const struct verbs_trace *trace, bool verbose)
{
	struct processes processes = sum_processes(trace);
	size_t count = processes.list.count;

	print_process_sums(out, &processes, verbose ? count : MIN(count, PROCESSES_SHOWN));
	for (size_t i = 0; verbose && count > 1 && i < count; i++) {
		const struct verb_site *site = &processes.list.items[i]->longest->site;

		fputc('\n', out);
		print_line(out, "Process %s (%s)", format_pid(site->pid).text,
			   site->command ?: "-");
		print_rows(out, &trace->verbs, site->pid, true);
	}
	arena_release(&processes.arena);
}

static void print_histograms(FILE *out, const struct verbs_trace *trace, const char *verb)
{
	bool found = false;

	array_for_each(total, &trace->totals) {
		if (verb ? !streq(total->site.verb, verb) : found)
			continue;
		fputc('\n', out);
		print_line(out, "Time of %s%s%s", total->site.verb,
			   total->site.device ? " on " : "", total->site.device ?: "");
		chart_print_histogram(out, total->times);
		found = true;
	}
	if (!found)
		print_line(out, "There is no histogram of %s: it was not called.", verb);
}

static void add_command_row(struct libscols_table *table, const struct firmware_row *command,
			    bool has_queue)
{
	struct libscols_line *row = table_row(table, NULL);
	uint64_t total_ns = command->wait_ns + command->service_ns;

	table_cell(row, 0, "%s", command->pci);
	table_cell(row, 1, "%s", command->command);
	table_cell(row, 2, "%" PRIu64, command->calls);
	table_cell(row, 3, "%" PRIu64, command->errors);
	table_cell(row, 4, "%s", has_queue ? format_duration(command->wait_ns).text : "-");
	table_cell(row, 5, "%s", format_duration(command->service_ns).text);
	if (has_queue && total_ns)
		table_cell(row, 6, "%.0f%%", 100.0 * command->wait_ns / total_ns);
}

/* Adds the sum and the commands of the function that `first` is of. Returns the next function's. */
static size_t add_function_rows(struct libscols_table *table, const struct verbs_trace *trace,
				size_t first, bool verbose)
{
	const struct firmware_row *commands = trace->firmware.items;
	struct firmware_row sum = { commands[first].pci, "all" };
	size_t end = first;

	for (; end < trace->firmware.count && streq(commands[end].pci, sum.pci); end++) {
		sum.calls += commands[end].calls;
		sum.errors += commands[end].errors;
		sum.wait_ns += commands[end].wait_ns;
		sum.service_ns += commands[end].service_ns;
	}
	add_command_row(table, &sum, trace->has_queue);
	for (size_t i = first; i < end; i++) {
		struct firmware_row command = commands[i];

		command.pci = "";
		if (command.calls && (verbose || i - first < COMMANDS_SHOWN || command.errors))
			add_command_row(table, &command, trace->has_queue);
	}
	return end;
}

static void print_firmware(FILE *out, const struct verbs_trace *trace, bool verbose)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);
	uint64_t untimed = 0;

	table_column(table, "FUNCTION", 0);
	table_column(table, "COMMAND", 0);
	add_figure_columns(table, WORDS("CALLS", "ERRORS", "WAIT", "SERVICE", "QUEUED"));
	for (size_t next = 0; next < trace->firmware.count;)
		next = add_function_rows(table, trace, next, verbose);
	fputc('\n', out);
	print_line(out, "Firmware commands of the whole host%s",
		   verbose ? "" : "; -v lists the lesser ones too");
	table_print(table);
	array_for_each(command, &trace->firmware)
		untimed += command->untimed;
	if (untimed)
		print_line(out, "%" PRIu64 " more ran in the background, and could not be timed.",
			   untimed);
}

void verbs_trace_print(FILE *out, const struct verbs_trace *trace, struct verbs_view view)
{
	print_wrapped(out, "", "Verbs of %s in %.1f s on Linux %s.", trace->scope, trace->seconds,
		      trace->kernel);
	print_line(out, "Lost events: %" PRIu64 ". Calls that had not ended: %" PRIu64 ".",
		   trace->lost_events, trace->unfinished);
	print_wrapped(
		out, "",
		"Method: BPF around each call into the kernel. Times include part of that probe; percentiles are within %.1f%%.",
		100 * HISTOGRAM_PRECISION);
	array_for_each_pointer(note, &trace->notes)
		print_wrapped(out, "Note: ", "%s", note);
	fputc('\n', out);
	if (trace->totals.count) {
		print_rows(out, &trace->totals, 0, false);
		print_processes(out, trace, view.verbose);
		print_histograms(out, trace, view.verb);
	} else if (trace->lost_events || trace->unfinished) {
		print_line(out, "No verb was seen from start to end.");
	} else {
		print_line(out, "No verb entered the kernel. Posting and polling seldom do.");
	}
	if (trace->firmware.count)
		print_firmware(out, trace, view.verbose);
}

void verb_event_print(FILE *out, const struct verb_event_line *event)
{
	AUTO_BUFFER struct buffer line = { 0 };

	buffer_printf(&line, "%11.6f %7s %-8s %-18s %8s", (double)event->time_ns / 1e9,
		      format_pid(event->site.pid).text, event->site.device ?: "-", event->site.verb,
		      format_duration(event->duration_ns).text);
	if (verb_has_bytes(event->site.verb))
		buffer_printf(&line, "  %s", format_bytes(event->bytes).text);
	if (event->error)
		buffer_printf(&line, "  %s%s", strerror(event->error),
			      event->is_routine ? " (routine)" : "");
	print_line(out, "%s", buffer_text(&line));
}
