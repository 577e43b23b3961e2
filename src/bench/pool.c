// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/pool.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
	PROGRESS_MS = 500,
	CACHE_LINE = 128,
};

struct slot {
	_Alignas(CACHE_LINE) struct bench_tally tally;
	struct error error;
};

struct shared {
	atomic_uint generation, arrived;
	struct slot slots[];
};

struct pool {
	const struct bench_result *result;
	const struct workload *workload;
	struct bench_meter *meter;
	struct stage stage;
	struct error *error;

	size_t workers;
	pid_t *pids; /* 0 once reaped */
	struct shared *shared;
	size_t shared_size;
	int all_arrived, signals;
	sigset_t old_mask;
};

size_t bench_pool_job_at(const struct bench_result *result, struct stage stage, size_t position,
			 struct job *job)
{
	const struct bench_plan *plan = &result->plan;
	size_t index =
		bench_launch_device(plan, stage.run, position, plan->procs, result->devices.count);
	const struct bench_device *device = result->devices.items[index];

	*job = (struct job){ plan, plan->regions[stage.region], device->name, device->workers,
			     device->host->huge_page_size.value };
	return index;
}

char *bench_pool_describe_death(int wait_status)
{
	int signal = WTERMSIG(wait_status);

	if (!WIFSIGNALED(wait_status))
		return xasprintf("exited with status %d", WEXITSTATUS(wait_status));
	return xasprintf("was killed by signal %d (%s)%s", signal, strsignal(signal),
			 signal == SIGKILL ? "; if memory ran out, the kernel log says so" : "");
}

static void wait_at_barrier(const struct pool *pool)
{
	struct shared *shared = pool->shared;
	unsigned int generation = shared->generation;

	if (++shared->arrived == pool->workers)
		eventfd_write(pool->all_arrived, 1);
	while (shared->generation == generation)
		syscall(SYS_futex, &shared->generation, FUTEX_WAIT, generation, NULL);
}

static void release_barrier(const struct pool *pool)
{
	pool->shared->arrived = 0;
	pool->shared->generation++;
	syscall(SYS_futex, &pool->shared->generation, FUTEX_WAKE, INT_MAX);
}

static int work(const struct pool *pool, size_t position, pid_t parent)
{
	struct slot *slot = &pool->shared->slots[position];
	struct worker worker;
	struct job job;

	/* The kernel destroys a dead process's objects, so there is nothing else to arrange. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		return EXIT_FAILURE;
	sigprocmask(SIG_SETMASK, &pool->old_mask, NULL);
	bench_pool_job_at(pool->result, pool->stage, position, &job);
	if (bench_worker_open(&worker, pool->workload, &job, &slot->error))
		return EXIT_FAILURE;
	/* Maps the slot's pages before the clock runs. */
	explicit_bzero(&slot->tally, sizeof(slot->tally));
	for (enum bench_step step = 0; step < BENCH_STEPS; step++) {
		wait_at_barrier(pool);
		bench_worker_run(&worker, step, &slot->tally);
	}
	/* Closing a device is firmware work too, and must not disturb those still being timed. */
	wait_at_barrier(pool);
	bench_worker_close(&worker);
	return EXIT_SUCCESS;
}

static int explain_death(const struct pool *pool, size_t position, pid_t pid, int wait_status)
{
	const struct error *own = &pool->shared->slots[position].error;
	AUTO_FREE char *how = bench_pool_describe_death(wait_status);
	struct job job;

	if (*own->text)
		return error_set(pool->error, -ECHILD, "%s", own->text);
	bench_pool_job_at(pool->result, pool->stage, position, &job);
	return error_set(pool->error, -ECHILD, "worker %zu (pid %d) on %s %s", position, pid,
			 job.device, how);
}

/* Until the last barrier has opened, a worker has no reason to end. */
static int check_signals(struct pool *pool)
{
	struct signalfd_siginfo info;
	bool child_ended = false;
	int wait_status;

	while (read(pool->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGCHLD)
			return error_set(pool->error, -EINTR, "the benchmark was told to stop");
		child_ended = true;
	}
	for (size_t i = 0; child_ended && i < pool->workers; i++) {
		pid_t pid = pool->pids[i];

		if (pid && waitpid(pid, &wait_status, WNOHANG) == pid) {
			pool->pids[i] = 0;
			return explain_death(pool, i, pid, wait_status);
		}
	}
	return 0;
}

static int start_workers(struct pool *pool)
{
	pid_t parent = getpid();
	int err = 0;

	for (size_t i = 0; !err && i < pool->workers; i++) {
		pid_t pid = fork();

		if (pid < 0)
			return error_errno(pool->error, -errno,
					   "cannot start worker %zu of %zu (see ulimit -u and the "
					   "cgroup's pids.max)",
					   i + 1, pool->workers);
		if (!pid)
			_exit(work(pool, i, parent));
		pool->pids[i] = pid;
		err = check_signals(pool);
	}
	return err;
}

static void show_progress(const struct pool *pool)
{
	struct progress progress = { pool->stage, 0, pool->workers * pool->result->plan.count };

	for (size_t i = 0; i < pool->workers; i++) {
		const volatile struct bench_tally *tally = &pool->shared->slots[i].tally;

		progress.done += tally->latency.count + tally->failures.count;
	}
	bench_meter_show(pool->meter, &progress);
}

static int wait_for_all(struct pool *pool)
{
	struct pollfd watched[] = { { pool->all_arrived, POLLIN }, { pool->signals, POLLIN } };
	eventfd_t arrived;
	int err;

	do {
		if (poll(watched, ARRAY_SIZE(watched), PROGRESS_MS) < 0 && errno != EINTR)
			return error_errno(pool->error, -errno, "cannot wait for the workers");
		err = check_signals(pool);
		show_progress(pool);
	} while (!err && eventfd_read(pool->all_arrived, &arrived));
	return err;
}

static void take_tallies(const struct pool *pool, struct bench_tally *by_device)
{
	struct job job;

	for (size_t i = 0; i < pool->workers; i++) {
		struct bench_tally *tally = &pool->shared->slots[i].tally;

		bench_tally_merge(&by_device[bench_pool_job_at(pool->result, pool->stage, i, &job)],
				  tally);
		memset(tally, 0, sizeof(*tally));
	}
}

/* Returns `err`, or else the failure of a worker that did not end well. */
static int end_workers(struct pool *pool, int err)
{
	int wait_status;

	for (size_t i = 0; err && i < pool->workers; i++)
		if (pool->pids[i])
			kill(pool->pids[i], SIGKILL);
	if (!err)
		release_barrier(pool);
	for (size_t i = 0; i < pool->workers; i++) {
		pid_t pid = pool->pids[i];

		if (pid && waitpid(pid, &wait_status, 0) == pid && wait_status && !err)
			err = explain_death(pool, i, pid, wait_status);
	}
	return err;
}

static int run_steps(struct pool *pool, struct bench_tally *tallies)
{
	int err = start_workers(pool) ?: wait_for_all(pool);

	for (enum bench_step step = 0; !err && step < BENCH_STEPS; step++) {
		pool->stage.step = step;
		release_barrier(pool);
		err = wait_for_all(pool);
		if (!err)
			take_tallies(pool, tallies + step * pool->result->devices.count);
	}
	return end_workers(pool, err);
}

static int pool_open(struct pool *pool)
{
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigaddset(&mask, SIGTERM);
	sigprocmask(SIG_BLOCK, &mask, &pool->old_mask);
	pool->pids = xcalloc(pool->workers, sizeof(*pool->pids));
	pool->signals = signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC);
	pool->all_arrived = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	pool->shared_size = sizeof(struct shared) + pool->workers * sizeof(struct slot);
	pool->shared = mmap(NULL, pool->shared_size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (pool->signals < 0 || pool->all_arrived < 0 || pool->shared == MAP_FAILED)
		return error_errno(pool->error, -errno, "cannot set up the workers' barrier");
	return 0;
}

static void pool_close(struct pool *pool)
{
	if (pool->shared != MAP_FAILED)
		munmap(pool->shared, pool->shared_size);
	close_pointer(&pool->all_arrived);
	close_pointer(&pool->signals);
	free(pool->pids);
	sigprocmask(SIG_SETMASK, &pool->old_mask, NULL);
}

int bench_pool_run(const struct bench_result *result, const struct workload *workload,
		   struct stage stage, struct bench_meter *meter, struct bench_tally *tallies,
		   struct error *error)
{
	struct pool pool = { result, workload, meter, stage, error, result->plan.procs };
	int err = pool_open(&pool) ?: run_steps(&pool, tallies);

	pool_close(&pool);
	return err;
}
