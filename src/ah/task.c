// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ah/task.h"

#include <errno.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"

/* A task inherits the variables of every launcher above it, so the innermost come first. */
static const char *const rank_variables[] = {
	"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", "RANK", NULL,
};
static const char *const job_variables[] = {
	"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "TORCHELASTIC_RUN_ID", NULL,
};

/* The first of those variables that is set and not empty, or NULL. */
static const char *first_set(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && *value)
			return *names;
	}
	return NULL;
}

void ah_task_identify(struct ah_task *task)
{
	/* torchrun runs below srun or mpirun. Without it, a name as plain as RANK comes last. */
	const char *name = (getenv("TORCHELASTIC_RUN_ID") ? first_set(WORDS("RANK")) : NULL) ?:
				   first_set(rank_variables);
	uint64_t rank;

	uname(&task->names);
	if (name && !parse_u64(getenv(name), &rank))
		task->rank = fact_known(rank, name);
	else
		task->rank = fact_unknown(name);
}

static int lacks_variable(const char *pattern, const char *const *names, struct error *error)
{
	AUTO_BUFFER struct buffer list = { 0 };

	for (; *names; names++)
		buffer_join(&list, ", ", "%s", *names);
	return error_set(error, -ENOENT,
			 "%s needs one of %s: put rdmacost ah after the launcher, not before it",
			 pattern, list.data);
}

/* What is filled in names no other folder. */
static void put_component(struct buffer *path, const char *text)
{
	bool dots = streq_any(text, ".", "..");

	for (; *text; text++)
		buffer_append(path, *text == '/' || dots ? "_" : text, 1);
}

static int fill_in(const struct ah_task *task, char letter, struct buffer *path,
		   struct error *error)
{
	const char *job = first_set(job_variables);

	if (letter == 'h')
		put_component(path, task->names.nodename);
	else if (letter == 'p')
		buffer_printf(path, "%d", getpid());
	else if (letter == 'j' && job)
		put_component(path, getenv(job) ?: "");
	else if (letter == 'j')
		return lacks_variable("%j", job_variables, error);
	else if (task->rank.known)
		buffer_printf(path, "%" PRIu64, task->rank.value);
	else if (task->rank.note)
		return error_set(error, -EINVAL, "%%r needs a number, and %s is '%s'",
				 task->rank.note, getenv(task->rank.note));
	else
		return lacks_variable("%r", rank_variables, error);
	return 0;
}

static bool is_pattern(const char *text)
{
	return text[0] == '%' && text[1] && strchr("hjpr", text[1]);
}

/* Where the patterns may begin: after the folders that exist as they are spelt. */
static const char *skip_literal(const char *name)
{
	const char *rest = name;

	for (const char *slash; (slash = strchr(rest, '/')); rest = slash + 1) {
		AUTO_FREE char *folder = xmemdup(name, (size_t)(slash + 1 - name));

		if (access(folder, F_OK))
			break;
	}
	for (const char *at = rest; *at; at++)
		if (is_pattern(at))
			return rest;
	return strchr(rest, '\0');
}

int ah_task_expand(const struct ah_task *task, const char *pattern, char **path,
		   struct error *error)
{
	AUTO_BUFFER struct buffer out = { 0 };
	const char *at = skip_literal(pattern);
	int err = 0;

	buffer_append(&out, pattern, (size_t)(at - pattern));
	for (; *at && !err; at++) {
		if (is_pattern(at)) {
			err = fill_in(task, *++at, &out, error);
		} else {
			buffer_append(&out, at, 1);
			at += starts_with(at, "%%");
		}
	}
	if (!err)
		*path = buffer_take(&out);
	return err;
}
