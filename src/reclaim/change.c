// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/change.h"

#include <fcntl.h>
#include <strings.h>

#include "base/text.h"
#include "base/words.h"
#include "reclaim/log.h"
#include "reclaim/print.h"
#include "reclaim/window.h"

enum {
	MOST_NAMED = 4,
};

static void show_progress(const char *text)
{
	notice("%s", text);
}

void change_init(struct change *change, const struct command *command)
{
	*change = (struct change){ .command = command,
				   .wanted.action = PARKED_FUNCTION,
				   .source.lists_qps = true };
	change->session = (struct session){
		.plan = &change->plan,
		.timeout_ms = 60000,
		.window_ms = 3000,
		.link_wait_ms = DEFAULT_LINK_WAIT_MS,
		.progress = show_progress,
	};
}

void change_release(struct change *change)
{
	session_end(&change->session);
	plan_release(&change->plan);
	source_release(&change->source);
	output_release(&change->output);
}

static int add_waiver(struct change *change, const char *id)
{
	struct strings *allowed = &change->wanted.allowed;

	if (!guard_exists(id))
		return fail(STATUS_USAGE,
			    "no guard is called '%s': --allow takes the id in a refusal's brackets",
			    id);
	if (!guard_can_be_waived(id))
		return fail(STATUS_USAGE, "the guard '%s' cannot be waived", id);
	if (!strings_have(allowed, id))
		*array_push(&change->plan.arena, allowed) = id;
	return 0;
}

int change_take_waivers(void *target, char *list)
{
	struct change *change = target;
	struct strings ids = strings_split(&change->plan.arena, list, ",");
	int status = 0;

	array_for_each_pointer(id, &ids)
		status = status ?: add_waiver(change, id);
	return status;
}

int change_take_peer(void *target, char *name)
{
	struct change *change = target;
	struct peer *peer = array_push(&change->plan.arena, &change->session.peers);
	struct error error;

	if (peer_resolve(name, peer, &error))
		return fail(STATUS_USAGE, "--ping %s", error.text);
	if (peer->is_local)
		plan_add_line(
			&change->plan, &change->plan.notes,
			"Warning: %s is this host itself, so its answer says nothing about the fabric.",
			name);
	return 0;
}

int change_take_rdma_only(void *target, char *value)
{
	((struct change *)target)->wanted.action = PARKED_RDMA_ONLY;
	return 0;
}

int change_open(struct change *change)
{
	int status = output_open(&change->output, stdout) ?: source_open(&change->source);

	change->session.host = change->source.host;
	return status;
}

int change_plan(struct change *change, char *const *devices, int count, bool to_act)
{
	struct source *source = &change->source;
	struct plan *plan = &change->plan;
	struct guard obstacle;
	int status = change_open(change);

	if (status)
		return status;
	/* With no question to wait on, lock first, so as not to plan on another run's half step. */
	if (to_act && change->yes && !geteuid())
		session_begin(&change->session);
	status = source_load(source) ?: source_select(source, devices, count);
	if (status)
		return status;
	obstacle = plan->obstacle;
	plan_make(plan, source->machine, &change->wanted);
	if (obstacle.id)
		plan_refuse(plan, obstacle.id, obstacle.way_out, "%s", obstacle.text);
	return 0;
}

/* The table may have refused rows too, so the question names what it is about. */
static bool ask(const struct plan *plan, const char *question)
{
	size_t count = plan_count(plan, RESULT_PLANNED);
	AUTO_BUFFER struct buffer names = { 0 };
	char answer[16];

	array_for_each(step, &plan->steps)
		if (step->result == RESULT_PLANNED && count <= MOST_NAMED)
			buffer_join(&names, ", ", "%s", step->name);
	if (count > MOST_NAMED)
		buffer_printf(&names, "the %zu functions that are not refused", count);
	fprintf(stderr, question, buffer_text(&names));
	fputs(" [y/N] ", stderr);
	if (!fgets(answer, sizeof(answer), stdin))
		return false;
	return !strcasecmp(trim(answer), "y") || !strcasecmp(trim(answer), "yes");
}

static bool changes_anything(const struct plan *plan)
{
	array_for_each(step, &plan->steps)
		if (step->result == RESULT_PLANNED && !step->already_parked)
			return true;
	return plan->persistent;
}

bool change_confirm(struct change *change, const char *question)
{
	bool agreed = change->yes || !changes_anything(&change->plan);
	bool asks = !agreed && isatty(STDIN_FILENO);
	struct output *output = &change->output;
	struct plan *plan = &change->plan;

	window_run(&change->session);
	if (!plan_can_run(plan))
		return false;
	if (!agreed && !asks) {
		notice("nothing was changed: there is no terminal to ask on, so give --yes");
		change->unconfirmed = true;
		return false;
	}
	if (output->format == FORMAT_TABLE) {
		render_plan(output->stream, plan);
		fputc('\n', output->stream);
		fflush(output->stream);
	}
	if (asks && (output->format != FORMAT_TABLE || !isatty(fileno(output->stream))))
		render_plan(stderr, plan);
	change->plan_shown = true;
	if (asks && !ask(plan, question)) {
		notice("nothing was changed");
		change->unconfirmed = true;
		return false;
	}
	/* The plan's own remarks and refusals have been read. */
	if (output->format == FORMAT_TABLE) {
		plan->notes.count = 0;
		array_for_each(step, &plan->steps)
			step->refusal_shown = step->result == RESULT_REFUSED;
	}
	return session_begin(&change->session) && session_check_storage(&change->session);
}

static int exit_status(const struct change *change)
{
	const struct plan *plan = &change->plan;

	if (plan->needs_person)
		return STATUS_NEEDS_PERSON;
	if (plan->error || plan_count(plan, RESULT_FAILED) || plan->fabric == FABRIC_LOST)
		return STATUS_FAILED;
	return plan_is_refused(plan) || change->unconfirmed ? STATUS_REFUSED : STATUS_DONE;
}

static int print_result(struct change *change, void (*render)(FILE *out, const struct plan *plan))
{
	struct output *output = &change->output;

	if (output->format == FORMAT_JSON)
		json_print(output->stream, plan_json(change->command->name, &change->plan));
	else if (!change->plan_shown || !change->unconfirmed)
		render(output->stream, &change->plan);
	return output_commit(output);
}

int change_finish(struct change *change, void (*render)(FILE *out, const struct plan *plan))
{
	struct output *output = &change->output;
	int status = exit_status(change), written = 0;

	if (change->session.locked)
		log_outcome(change->command->name, &change->plan);
	/* With standard output closed on purpose, the status must still tell of the machine. */
	if (!change->session.locked || output->stream != stdout ||
	    (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY)
		written = print_result(change, render);
	if (change->plan.error)
		notice("%s", change->plan.error);
	return status ?: written;
}
