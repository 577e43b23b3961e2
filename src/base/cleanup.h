/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Variables that release what they hold when their scope ends. */
#pragma once

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CLEANUP(function) __attribute__((cleanup(function)))

/* Defines release_pointer() for CLEANUP(). It skips NULL. */
#define DEFINE_CLEANUP(type, release)                    \
	static inline void release##_pointer(type *held) \
	{                                                \
		if (*held)                               \
			release(*held);                  \
	}

/* Hands a pointer on, so that its variable's cleanup has nothing to do. */
#define TAKE(pointer)                                   \
	({                                              \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL;                       \
		taken_;                                 \
	})

static inline void free_pointer(void *held)
{
	free(*(void **)held);
}

static inline void close_pointer(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

DEFINE_CLEANUP(FILE *, fclose)
DEFINE_CLEANUP(DIR *, closedir)

#define AUTO_FREE CLEANUP(free_pointer)
#define AUTO_CLOSE CLEANUP(close_pointer)
#define AUTO_FCLOSE CLEANUP(fclose_pointer)
#define AUTO_CLOSEDIR CLEANUP(closedir_pointer)
