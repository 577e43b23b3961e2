// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scarce.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t to, size_t size), *__wrap_aligned_alloc(size_t to, size_t size);

static long to_allow, to_refuse, failed;

void make_memory_scarce(long allowed, long refused)
{
	to_allow = allowed;
	to_refuse = refused;
	failed = 0;
}

long make_memory_plentiful(void)
{
	to_refuse = 0;
	return failed;
}

static bool refuse(void)
{
	if (!to_refuse || to_allow-- > 0)
		return false;
	to_refuse--;
	failed++;
	errno = ENOMEM;
	return true;
}

void *__wrap_malloc(size_t size)
{
	return refuse() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return refuse() ? NULL : __real_calloc(count, size);
}

void *__wrap_aligned_alloc(size_t to, size_t size)
{
	return refuse() ? NULL : __real_aligned_alloc(to, size);
}
