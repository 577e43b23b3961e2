// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * fill-pipes RIVALS: fills 400 pipes with 8 kernel pages each, frees half, and leaves a child
 * holding the rest. Before each step it sleeps, so that on waking it preempts the RIVALS tasks that
 * take and free pages meanwhile. Run it as root on one CPU.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	PIPES = 400,
	PIPE_PAGES = 8,
	OWN_PAGES = 16,
	NAP_MICROSECONDS = 2000,
	BURST_ROUNDS = 8,
	TOP_PRIORITY = 50,
};

static void take_priority(int priority)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }))
		err(1, "sched_setscheduler");
}

/* A mapping far from all others takes page tables, which are the kernel's pages. */
static void take_kernel_pages(void)
{
	void *far_from_all = (void *)(1UL << 40);
	void *memory = mmap(far_from_all, PAGE, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	munmap(memory, PAGE);
}

/* It takes none of the kernel's pages: to reuse one would cover up that its freeing was missed. */
static void free_own_pages(void)
{
	static _Alignas(PAGE) char memory[OWN_PAGES * PAGE];

	for (size_t i = 0; i < sizeof(memory); i += PAGE)
		memory[i] = 1;
	if (madvise(memory, sizeof(memory), MADV_DONTNEED))
		err(1, "madvise");
}

/* All but the lowest work in bursts, and so preempt those below them in turn. */
static _Noreturn void be_rival(int priority, const volatile bool *is_freeing)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	take_priority(priority);
	for (unsigned int round = 0;; round++) {
		if (*is_freeing)
			free_own_pages();
		else
			take_kernel_pages();
		if (priority > 1 && round % BURST_ROUNDS == 0)
			usleep(NAP_MICROSECONDS / 2);
	}
}

static pid_t fork_or_exit(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	return child;
}

/* Returns the end that keeps the pages. */
static int fill_pipe(void)
{
	static const char zeroes[PIPE_PAGES * PAGE];
	int ends[2];

	if (pipe(ends) || write(ends[1], zeroes, sizeof(zeroes)) != sizeof(zeroes))
		err(1, "pipe");
	close(ends[1]);
	return ends[0];
}

int main(int argc, char **argv)
{
	long rivals = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	volatile bool *is_freeing =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int pipes[PIPES];

	if (rivals < 1 || rivals >= TOP_PRIORITY)
		errx(2, "usage: fill-pipes RIVALS");
	if (is_freeing == MAP_FAILED)
		err(1, "mmap");
	take_priority(TOP_PRIORITY);
	for (int priority = 1; priority <= rivals; priority++)
		if (!fork_or_exit())
			be_rival(priority, is_freeing);
	for (int i = 0; i < PIPES; i++) {
		usleep(NAP_MICROSECONDS);
		pipes[i] = fill_pipe();
	}
	*is_freeing = true;
	for (int i = 0; i < PIPES; i += 2) {
		usleep(NAP_MICROSECONDS);
		close(pipes[i]);
	}
	if (!fork_or_exit())
		pause();
	return 0;
}
