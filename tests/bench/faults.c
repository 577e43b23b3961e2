// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A preload that meddles with ibv_reg_mr() on the device $FAULT_DEVICE. $FAULT is one of
 *   delay  each call takes 50 ms more
 *   fail   every tenth call fails with ENOMEM
 *   die    the fifth call kills its process
 *   hang   the fifth call creates $FAULT_FILE and never returns
 *   log    each call appends its length, and whether its memory is resident, to $FAULT_FILE
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#undef ibv_reg_mr

static bool is_set(const char *variable, const char *value)
{
	const char *set = getenv(variable);

	return set && !strcmp(set, value);
}

static void log_call(void *address, size_t length)
{
	int fd = open(getenv("FAULT_FILE") ?: "", O_WRONLY | O_CREAT | O_APPEND, 0644);
	unsigned char resident = 0;

	mincore(address, 1, &resident);
	dprintf(fd, "%zu %s\n", length, resident & 1 ? "resident" : "fresh");
	close(fd);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	static __typeof__(ibv_reg_mr) *real;
	static unsigned int calls;

	if (!real)
		real = dlsym(RTLD_NEXT, "ibv_reg_mr");
	if (!is_set("FAULT_DEVICE", pd->context->device->name))
		return real(pd, addr, length, access);
	calls++;
	if (is_set("FAULT", "delay"))
		usleep(50000);
	if (is_set("FAULT", "log"))
		log_call(addr, length);
	if (is_set("FAULT", "die") && calls == 5)
		raise(SIGKILL);
	if (is_set("FAULT", "hang") && calls == 5) {
		log_call(addr, length);
		for (;;)
			pause();
	}
	if (is_set("FAULT", "fail") && calls % 10 == 0) {
		errno = ENOMEM;
		return NULL;
	}
	return real(pd, addr, length, access);
}
