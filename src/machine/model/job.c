// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/job.h"

#include "base/cleanup.h"
#include "base/text.h"
#include "base/words.h"

#define HEX "0123456789abcdef"

enum {
	CONTAINER_ID_LENGTH = 64,
	SHORT_ID_LENGTH = 12,
	SHORTEST_POD_UID = 32, /* a static pod's has no dashes */
};

const char *job_kind_name(enum job_kind kind)
{
	static const char *const names[] = { NULL, "slurm", "pod", "container", "unit" };

	return names[kind];
}

void job_describe(const struct job *job, struct buffer *text)
{
	if (!job->kind)
		return;
	if (job->kind == JOB_CONTAINER)
		buffer_printf(text, "container/%.*s", SHORT_ID_LENGTH, job->id);
	else
		buffer_printf(text, "%s/%s", job_kind_name(job->kind), job->label ?: job->id);
	if (job->part_label)
		buffer_printf(text, "/%s", job->part_label);
	else if (job->part)
		buffer_printf(text, "%c%.*s", job->kind == JOB_SLURM ? '.' : '/', SHORT_ID_LENGTH,
			      job->part);
}

/* "ID", "cri-containerd-ID.scope", "crio-ID" or "SLICE:cri-containerd:ID". */
static const char *container_in(struct arena *arena, const char *folder)
{
	size_t end = strlen(folder) - (ends_with(folder, ".scope") ? strlen(".scope") : 0);
	const char *id;

	if (end < CONTAINER_ID_LENGTH)
		return NULL;
	id = folder + end - CONTAINER_ID_LENGTH;
	if (strspn(id, HEX) != CONTAINER_ID_LENGTH || (id > folder && !strchr("-:", id[-1])))
		return NULL;
	return arena_memdup(arena, id, CONTAINER_ID_LENGTH);
}

/* "podUID", or "kubepods-QOS-podUID.slice", in which systemd's driver writes _ for a dash. */
static const char *pod_in(struct arena *arena, const char *folder)
{
	const char *start = after_text(folder, "pod") ?: after_text(strstr(folder, "-pod"), "-pod");
	size_t length = start ? strspn(start, HEX "-_") : 0;
	char *uid;

	if (length < SHORTEST_POD_UID || (start[length] && start[length] != '.'))
		return NULL;
	uid = arena_memdup(arena, start, length);
	for (char *at = uid; (at = strchr(at, '_'));)
		*at = '-';
	return uid;
}

static struct job find_pod(struct arena *arena, const struct strings *folders)
{
	struct job job = { 0 };

	array_for_each_pointer(folder, folders) {
		job.id = job.id ?: pod_in(arena, folder);
		if (job.id && !job.part)
			job.part = container_in(arena, folder);
	}
	job.kind = job.id ? JOB_POD : JOB_NONE;
	return job;
}

/* slurm/uid_N/job_N/step_N in version 1, slurmstepd.scope/job_N/step_N in version 2. */
static struct job find_slurm(const struct strings *folders)
{
	struct job job = { 0 };
	bool in_slurm = false;

	array_for_each_pointer(folder, folders) {
		const char *id = after_text(folder, "job_");

		if (job.kind) {
			job.part = after_text(folder, "step_");
			break;
		}
		if (in_slurm && id && *id && !id[strspn(id, "0123456789")])
			job = (struct job){ JOB_SLURM, id };
		in_slurm |= strstr(folder, "slurm") != NULL;
	}
	return job;
}

/* The outermost container, else the innermost unit: a user's manager is a unit too. */
static struct job find_container_or_unit(struct arena *arena, const struct strings *folders)
{
	struct job job = { 0 };

	array_for_each_pointer(folder, folders) {
		const char *id = container_in(arena, folder);

		if (id)
			return (struct job){ JOB_CONTAINER, id };
		if (ends_with(folder, ".service") || ends_with(folder, ".scope"))
			job = (struct job){ JOB_UNIT, folder };
	}
	return job;
}

struct job job_of_cgroup(struct arena *arena, const char *cgroup)
{
	struct strings folders = strings_split(arena, cgroup, "/");
	struct job job = find_slurm(&folders);

	if (!job.kind)
		job = find_pod(arena, &folders);
	if (!job.kind)
		job = find_container_or_unit(arena, &folders);
	if (job.kind)
		job.name = arena_printf(arena, "%s/%s", job_kind_name(job.kind), job.id);
	return job;
}

/*
 * In version 1 a scheduler makes its groups under some controllers only, and systemd's own
 * hierarchy still shows the scheduler's daemon. Pages are charged in the memory controller's.
 */
static unsigned int rank(const struct strings *controllers, const char *path, enum job_kind kind)
{
	unsigned int hierarchy =
		strings_have(controllers, "memory") ? 2 : strings_have(controllers, "");

	if (kind)
		return (kind == JOB_UNIT ? 8 : 12) + hierarchy;
	return (streq(path, "/") ? 0 : 4) + hierarchy;
}

const char *cgroup_of_listing(struct arena *arena, const char *listing)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };
	unsigned int best_rank = 0;
	const char *best = NULL;

	for_each_line(line, arena_strdup(&scratch, listing ?: "")) {
		struct strings controllers;
		unsigned int line_rank;

		strsep(&line, ":");
		controllers = strings_split(&scratch, strsep(&line, ":"), ",");
		if (!starts_with(line, "/"))
			continue;
		line_rank = rank(&controllers, line, job_of_cgroup(&scratch, line).kind);
		if (!best || line_rank > best_rank) {
			best = line;
			best_rank = line_rank;
		}
	}
	return arena_strdup(arena, best);
}
