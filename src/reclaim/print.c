// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/print.h"

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "common/table.h"

#define INDENT "  "

static enum tone result_tone(enum result result)
{
	if (result == RESULT_PLANNED || result == RESULT_DONE)
		return TONE_GOOD;
	return result == RESULT_REFUSED ? TONE_WARNING : TONE_BAD;
}

static void cell_prediction(struct libscols_line *row, size_t column, const struct step *step)
{
	table_cell(row, column, "%s",
		   step->already_parked && !reading_has_figure(&step->predicted) ?
			   "-" :
			   reading_figure(&step->predicted, true).text);
}

static void cell_saving(struct libscols_line *row, size_t column, const struct saving *saving)
{
	if (!saving->known)
		table_cell(row, column, "-");
	else if (saving_is_noise(saving))
		table_cell(row, column, "within noise");
	else if (saving->bytes < 0)
		table_cell(row, column, "%s", format_bytes_change(saving->bytes).text);
	else
		table_cell(row, column, "%s", format_bytes(saving->bytes).text);
}

static void cell_noise(struct libscols_line *row, size_t column, const struct saving *saving)
{
	table_cell(row, column, "%s", saving->known ? format_bytes(saving->noise_bytes).text : "-");
}

/* Every table starts with the function and its result. */
static struct libscols_table *step_table(FILE *out, const char *result_heading)
{
	struct libscols_table *table = table_new(out);

	table_column(table, "FUNCTION", 0);
	table_column(table, result_heading, 0);
	return table;
}

static struct libscols_line *step_row(struct libscols_table *table, const struct step *step,
				      const char *result)
{
	struct libscols_line *row = table_row(table, NULL);

	table_cell(row, 0, "%s", step->name);
	table_cell(row, 1, "%s", result ?: result_name(step->result));
	table_tone(row, 1, result_tone(step->result));
	return row;
}

static const char *outcome(const struct step *step)
{
	return step->result == RESULT_PLANNED ? "not begun" : NULL;
}

static void print_guard(FILE *out, const char *verb, const struct guard *guard)
{
	print_wrapped(out, INDENT, "%s [%s]: %s", verb, guard->id, guard->text);
}

static void print_way_out(FILE *out, const struct guard *guard)
{
	if (guard->way_out)
		print_wrapped(out, INDENT INDENT, "%s", guard->way_out);
}

static void print_refusals(FILE *out, const struct plan *plan, const struct step *step)
{
	array_for_each(guard, &step->guards) {
		bool last = guard + 1 == step->guards.items + step->guards.count;

		if (streq(guard->id, plan->obstacle.id))
			continue;
		print_guard(out, "refused", guard);
		if (last || !streq(guard->way_out, guard[1].way_out))
			print_way_out(out, guard);
	}
}

static void print_details(FILE *out, const struct plan *plan, const struct step *step,
			  bool with_remarks)
{
	size_t remarks = with_remarks ? step->waived.count + step->notes.count : 0;

	if (step->refusal_shown)
		return;
	if (step->guards.count <= (plan->obstacle.id ? 1 : 0) && !remarks && !step->error &&
	    !step->differences.count)
		return;
	fputc('\n', out);
	print_line(out, "%s", step->name);
	print_refusals(out, plan, step);
	if (step->error)
		print_wrapped(out, INDENT, "%s: %s", result_name(step->result), step->error);
	array_for_each_pointer(difference, &step->differences)
		print_wrapped(out, INDENT, "came back different: %s", difference);
	if (!with_remarks)
		return;
	array_for_each(guard, &step->waived)
		print_guard(out, "waived", guard);
	array_for_each_pointer(note, &step->notes)
		print_wrapped(out, INDENT, "%s", note);
}

static void print_obstacle(FILE *out, const struct plan *plan)
{
	if (!plan->obstacle.id)
		return;
	print_wrapped(out, "", "Refused [%s]: %s", plan->obstacle.id, plan->obstacle.text);
	print_way_out(out, &plan->obstacle);
}

static void print_fabric(FILE *out, const struct plan *plan)
{
	if (plan->fabric == FABRIC_PASSED)
		print_line(out, "Fabric check: passed. Links, routes and GIDs held, and each peer "
				"answered.");
	else if (plan->fabric == FABRIC_LINK_STATE_ONLY)
		print_line(out, "Fabric check: link state only. Nothing was lost; --ping also "
				"tests a peer.");
	array_for_each_pointer(loss, &plan->losses)
		print_wrapped(out, "Fabric check: ", "lost %s.", loss);
}

void render_emitted(FILE *out, const struct plan *plan)
{
	array_for_each_pointer(file, &plan->files)
		print_line(out, "Wrote %s", file);
	array_for_each_pointer(note, &plan->notes)
		print_wrapped(out, "", "%s", note);
}

static void print_ending(FILE *out, const struct plan *plan, bool with_remarks)
{
	array_for_each(step, &plan->steps)
		print_details(out, plan, step, with_remarks || step->result == RESULT_STUCK);
	if (plan->steps.count &&
	    (plan->obstacle.id || plan->fabric || plan->files.count || plan->notes.count))
		fputc('\n', out);
	print_obstacle(out, plan);
	print_fabric(out, plan);
	render_emitted(out, plan);
}

static void print_plan_table(FILE *out, const struct plan *plan)
{
	AUTO_TABLE struct libscols_table *table = step_table(out, "PLAN");

	table_column(table, "RDMA", 0);
	table_column(table, "ACTION", 0);
	table_column(table, "PREDICTED", SCOLS_FL_RIGHT);
	table_column(table, "METHOD", 0);
	array_for_each(step, &plan->steps) {
		const char *verb = step->already_parked ? "keep" :
				   plan->weighing	? "weigh" :
							  "park";
		AUTO_FREE char *rdma_names = strings_join(&step->before->rdma_names, " ");
		struct libscols_line *row =
			step_row(table, step, step->result == RESULT_PLANNED ? verb : NULL);

		table_cell(row, 2, "%s", rdma_names ?: "-");
		table_cell(row, 3, "%s", parked_name(step->action));
		cell_prediction(row, 4, step);
		table_cell(row, 5, "%s",
			   step->predicted.method ? method_name(step->predicted.method) : "-");
	}
	table_print(table);
}

static void print_predicted_total(FILE *out, const struct plan *plan)
{
	size_t known = 0, unknown = 0;
	bool lower_bound = false;
	uint64_t bytes = 0;

	array_for_each(step, &plan->steps) {
		if (step->result != RESULT_PLANNED || step->already_parked)
			continue;
		bytes = add_saturating(bytes, step->predicted.bytes.value);
		lower_bound |= reading_is_lower_bound(&step->predicted);
		known += step->predicted.bytes.known;
		unknown += !step->predicted.bytes.known;
	}
	if (known && !plan->weighing)
		print_line(out, "Predicted to come back: %s%s%s", lower_bound ? "at least " : "",
			   format_bytes(bytes).text,
			   unknown ? ", and more from the functions with no figure." : ".");
	else if (unknown && !plan->weighing)
		print_line(out, "The saving is measured when the plan is carried out.");
}

void render_plan(FILE *out, const struct plan *plan)
{
	if (plan->steps.count)
		print_plan_table(out, plan);
	print_ending(out, plan, true);
	if (plan->unchecked.count && plan_can_run(plan)) {
		fputc('\n', out);
		print_line(out, "Only a real run on the machine itself can check:");
		array_for_each(guard, &plan->unchecked)
			print_wrapped(out, INDENT, "[%s] %s", guard->id, guard->text);
	}
	if (plan->steps.count && !plan->obstacle.id)
		fputc('\n', out);
	if (plan_can_run(plan))
		print_predicted_total(out, plan);
	else if (plan_is_refused(plan))
		print_line(out, "Nothing was changed.");
	else
		print_line(out, "There is nothing to park.");
}

static void print_freed_total(FILE *out, const struct plan *plan)
{
	struct saving total = { 0 };

	array_for_each(step, &plan->steps) {
		if (step->result != RESULT_DONE || !step->freed.known)
			continue;
		total.known = true;
		total.bytes += step->freed.bytes;
		total.noise_bytes += step->freed.noise_bytes;
	}
	if (total.known && (total.bytes < 0 || saving_is_noise(&total)))
		print_line(out, "No saving shows above the noise of %s.",
			   format_bytes(total.noise_bytes).text);
	else if (total.known)
		print_line(out, "Freed %s (measured, noise %s).", format_bytes(total.bytes).text,
			   format_bytes(total.noise_bytes).text);
	if (plan_count(plan, RESULT_DONE))
		print_line(out, "To undo it: rdmacost restore --all");
}

void render_reclaimed(FILE *out, const struct plan *plan)
{
	AUTO_TABLE struct libscols_table *table = step_table(out, "RESULT");

	table_column(table, "FREED", SCOLS_FL_RIGHT);
	table_column(table, "NOISE", SCOLS_FL_RIGHT);
	table_column(table, "MEMAVAILABLE", SCOLS_FL_RIGHT);
	table_column(table, "PREDICTED", SCOLS_FL_RIGHT);
	array_for_each(step, &plan->steps) {
		struct libscols_line *row = step_row(table, step, outcome(step));

		cell_saving(row, 2, &step->freed);
		cell_noise(row, 3, &step->freed);
		table_cell(row, 4, "%s",
			   step->freed.known ?
				   format_bytes_change(step->freed.available_bytes).text :
				   "-");
		cell_prediction(row, 5, step);
	}
	if (plan->steps.count)
		table_print(table);
	print_ending(out, plan, false);
	print_freed_total(out, plan);
}

static void print_restore_steps(FILE *out, const struct plan *plan, const char *heading,
				const char *if_planned)
{
	AUTO_TABLE struct libscols_table *table = step_table(out, heading);

	table_column(table, "WAS PARKED", 0);
	array_for_each(step, &plan->steps)
		table_cell(
			step_row(table, step, step->result == RESULT_PLANNED ? if_planned : NULL),
			2, "%s", parked_name(step->action));
	if (plan->steps.count)
		table_print(table);
	else if (!plan->obstacle.id && !plan->notes.count)
		print_line(out, "Nothing is parked.");
	print_ending(out, plan, true);
}

void render_restore_plan(FILE *out, const struct plan *plan)
{
	print_restore_steps(out, plan, "PLAN", "restore");
}

void render_restored(FILE *out, const struct plan *plan)
{
	print_restore_steps(out, plan, "RESULT", "not begun");
}

void render_measured(FILE *out, const struct plan *plan)
{
	AUTO_TABLE struct libscols_table *table = step_table(out, "RESULT");
	static const struct saving not_weighed;

	table_column(table, "MEASURED", SCOLS_FL_RIGHT);
	table_column(table, "RDMA PART", SCOLS_FL_RIGHT);
	table_column(table, "NOISE", SCOLS_FL_RIGHT);
	array_for_each(step, &plan->steps) {
		struct libscols_line *row = step_row(table, step, outcome(step));

		cell_saving(row, 2, step->action == PARKED_FUNCTION ? &step->freed : &not_weighed);
		cell_saving(row, 3, &step->rdma_freed);
		cell_noise(row, 4, &step->freed);
	}
	table_print(table);
	print_ending(out, plan, false);
}
