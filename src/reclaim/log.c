// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/log.h"

#include <stdlib.h>
#include <syslog.h>

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"

/* sudo's name for the caller can be forged, and the kernel's login uid cannot. */
static void describe_caller(struct buffer *text)
{
	AUTO_BUFFER struct buffer login = { 0 };
	const char *sudo_user = getenv("SUDO_USER");

	buffer_printf(text, "uid %u", (unsigned)getuid());
	if (!file_read("/proc/self/loginuid", KIB, &login, NULL) &&
	    !streq(login.data, "4294967295"))
		buffer_printf(text, ", login uid %s", login.data);
	if (sudo_user)
		buffer_printf(text, ", through sudo from %s", sudo_user);
}

static PRINTF_LIKE(2) void log_line(int priority, const char *format, ...)
{
	AUTO_FREE char *what = FORMAT_ARGUMENTS(format);
	AUTO_BUFFER struct buffer line = { 0 };
	AUTO_FREE char *printable = NULL;

	buffer_printf(&line, "%s; by ", what);
	describe_caller(&line);
	printable = text_printable(line.data);
	openlog("rdmacost", LOG_PID, LOG_DAEMON);
	syslog(priority, "%s", printable);
}

static void log_action(int priority, const char *lead, const struct step *step, const char *outcome)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_FREE char *waived = NULL;
	struct strings ids = { 0 };

	array_for_each(guard, &step->waived)
		if (!strings_have(&ids, guard->id))
			*array_push(&arena, &ids) = guard->id;
	waived = strings_join(&ids, " ");
	log_line(priority, "%s %s (%s)%s%s%s", lead, step->name, parked_name(step->action), outcome,
		 waived ? "; waived: " : "", waived ?: "");
}

void log_step(struct session *session, struct step *step, const char *verb)
{
	step->announced = true;
	session_progress(session, "%s %s", verb, step->name);
	log_action(LOG_NOTICE, verb, step, "");
}

void log_outcome(const char *command, const struct plan *plan)
{
	array_for_each(step, &plan->steps) {
		const char *why = step->error		     ?:
					  step->guards.count ? step->guards.items->text :
							       NULL;
		AUTO_FREE char *outcome = xasprintf(": %s%s%s", result_name(step->result),
						    why ? ": " : "", why ?: "");

		if (step->announced)
			log_action(step->result == RESULT_DONE ? LOG_NOTICE : LOG_WARNING, command,
				   step, outcome);
	}
	array_for_each_pointer(file, &plan->files)
		log_line(LOG_NOTICE, "%s wrote %s", command, file);
	array_for_each_pointer(file, &plan->removed)
		log_line(LOG_NOTICE, "%s removed %s", command, file);
}
