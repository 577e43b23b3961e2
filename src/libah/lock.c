// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/lock.h"

#include <pthread.h>
#include <time.h>

enum {
	SPINS = 2000,
	NAP_NS = 20000,
};

/* The caller may hold another lock, so it must not be cancelled here. */
static void nap(void)
{
	int cancel;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	pthread_setcancelstate(cancel, NULL);
}

void ah_lock_wait(struct ah_lock *lock)
{
	int spins = 0;

	while (atomic_load_explicit(&lock->held, memory_order_relaxed)) {
		if (spins < SPINS)
			spins++;
		else
			nap();
	}
}
