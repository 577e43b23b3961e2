// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * fail-call N COMMAND...: makes the Nth system call of the command and its children fail with EIO,
 * and writes that call's number to descriptor 3. It writes nothing if there were fewer calls.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define REGISTER(name) offsetof(struct user, regs.name)

/* close() frees the descriptor whatever it returns. */
static bool can_fail(unsigned long long call)
{
	static const int never[] = {
		SYS_arch_prctl,	  SYS_brk,
		SYS_close,	  SYS_exit,
		SYS_exit_group,	  SYS_getegid,
		SYS_geteuid,	  SYS_getgid,
		SYS_getpid,	  SYS_getppid,
		SYS_gettid,	  SYS_getuid,
		SYS_rt_sigreturn, SYS_set_tid_address,
		SYS_umask,	  SYS_clock_gettime,
		SYS_time,
	};

	for (size_t i = 0; i < sizeof(never) / sizeof(*never); i++)
		if (call == (unsigned)never[i])
			return false;
	return true;
}

/* Returns whether the failure has been delivered. */
static bool on_call(pid_t task, unsigned long *left)
{
	static pid_t victim;
	struct __ptrace_syscall_info call;

	if (task == victim) {
		ptrace(PTRACE_POKEUSER, task, REGISTER(rax), (long)-EIO);
		return true;
	}
	if (!victim && ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof(call), &call) > 0 &&
	    call.op == PTRACE_SYSCALL_INFO_ENTRY && can_fail(call.entry.nr) && !--*left) {
		dprintf(3, "%llu\n", (unsigned long long)call.entry.nr);
		ptrace(PTRACE_POKEUSER, task, REGISTER(orig_rax), -1L);
		victim = task;
	}
	return false;
}

int main(int argc, char **argv)
{
	unsigned long left = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
	pid_t command = left ? fork() : -1, task;
	bool delivered = false;
	int status, result = 0;

	if (command < 0)
		errx(125, "usage: fail-call N COMMAND...");
	if (!command) {
		close(3);
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	waitpid(command, &status, 0);
	ptrace(PTRACE_SETOPTIONS, command, NULL,
	       PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		       PTRACE_O_TRACEEXEC);
	ptrace(PTRACE_SYSCALL, command, NULL, 0L);
	while ((task = waitpid(-1, &status, __WALL)) > 0) {
		long signal_number = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;

		if (task == command && !signal_number)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		if (signal_number == (SIGTRAP | 0x80) && !delivered)
			delivered = on_call(task, &left);
		if ((signal_number & ~0x80) == SIGTRAP || signal_number == SIGSTOP)
			signal_number = 0;
		ptrace(delivered ? PTRACE_CONT : PTRACE_SYSCALL, task, NULL, signal_number);
	}
	return result;
}
