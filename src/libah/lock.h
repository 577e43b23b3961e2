/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A lock for sections of some nanoseconds. A mutex pays a second atomic instruction to learn
 * whether to wake a waiter, and with one benchmarks/ah misses its target of 1.2 times GLib's speed.
 * Here waiters wake themselves, so releasing is a plain store. Unlike a spin lock's they do sleep,
 * and so never starve a holder of lower priority.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Zeroed, it is free. */
struct ah_lock {
	_Atomic uint32_t held;
};

/* Returns once the lock has been seen free. */
void ah_lock_wait(struct ah_lock *lock);

static inline void ah_lock(struct ah_lock *lock)
{
	while (atomic_exchange_explicit(&lock->held, 1, memory_order_acquire))
		ah_lock_wait(lock);
}

static inline void ah_unlock(struct ah_lock *lock)
{
	atomic_store_explicit(&lock->held, 0, memory_order_release);
}
