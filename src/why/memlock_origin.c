// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A limit is inherited, so it was set where the line of ancestors that share it ends. */
#include "why/memlock_origin.h"

#include "base/text.h"
#include "base/words.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"

enum {
	MOST_ANCESTORS = 64, /* a capture's may form a loop */
};

struct lineage {
	const struct process *first; /* the eldest with that limit; NULL if `pid` has another */
	const struct process *above; /* the nearest with another; NULL if none can be seen */
	bool under_slurm;
};

static struct lineage climb(struct host *host, struct machine *machine,
			    const struct process *process, uint64_t limit)
{
	struct lineage lineage = { 0 };

	for (int i = 0; i < MOST_ANCESTORS && process && process->memlock_limit.known; i++) {
		lineage.under_slurm |= streq(process->name, "slurmstepd");
		if (process->memlock_limit.value != limit) {
			lineage.above = process;
			break;
		}
		lineage.first = process;
		process = collect_parent(host, machine, process);
	}
	return lineage;
}

static bool opens_sessions(const struct process *process)
{
	return process && streq_any(process->name, "sshd", "sshd-session", "login", "su", "sudo",
				    "runuser", "cron", "crond");
}

struct memlock_origin memlock_origin_of(struct host *host, struct machine *machine, uint64_t pid,
					uint64_t limit, const char *cgroup)
{
	const struct process *process = pid ? collect_lone_process(host, machine, pid) : NULL;
	struct lineage lineage = climb(host, machine, process, limit);
	struct arena *arena = &machine->arena;
	struct memlock_origin origin;
	struct job job;

	if (!cgroup && process)
		cgroup = process->cgroup;
	job = job_of_cgroup(arena, cgroup);
	if (lineage.under_slurm && job.kind != JOB_SLURM)
		job = (struct job){ JOB_SLURM };
	if (lineage.above && opens_sessions(lineage.first))
		return memlock_from_login;
	/* sudo applies pam_limits to its child alone, and a profile does the same. */
	if (opens_sessions(lineage.above))
		return (struct memlock_origin){
			"the login shell: a ulimit in it or in its profile, or else pam_limits",
			arena_printf(arena, "Take that `ulimit -l` out, if there is one. %s",
				     memlock_from_login.fix),
		};
	/* Whatever starts a job stays outside its cgroup, so this change was made within the job.
	 */
	if (lineage.above && !lineage.under_slurm && !streq(lineage.above->name, "systemd") &&
	    (!cgroup || streq(lineage.above->cgroup, cgroup)))
		return (struct memlock_origin){
			arena_printf(arena,
				     "a shell's ulimit, prlimit or the program itself, below %s",
				     describe_process(machine, lineage.above)),
			"Take that `ulimit -l` or prlimit out, or raise it.",
		};
	/* In a cgroup namespace, the path is "/". */
	if (!job.kind && machine->system.container == TRUTH_YES)
		job.kind = JOB_CONTAINER;
	origin = memlock_origin_of_job(arena, job);
	if (origin.text)
		return origin;
	return (struct memlock_origin){
		lineage.first && lineage.first != process ?
			arena_printf(arena, "the shell that started it, which has it from %s",
				     describe_process(machine, lineage.first)) :
			"the shell or daemon that started it",
		"Run `ulimit -l unlimited` before the job. If that is refused, raise memlock in /etc/security/limits.conf.",
	};
}

struct memlock_origin memlock_origin(struct arena *arena, struct host *host, uint64_t pid,
				     uint64_t limit, const char *cgroup)
{
	AUTO_MACHINE struct machine *machine = collect_system_alone(host);
	struct memlock_origin origin = memlock_origin_of(host, machine, pid, limit, cgroup);

	return (struct memlock_origin){ arena_strdup(arena, origin.text),
					arena_strdup(arena, origin.fix) };
}
