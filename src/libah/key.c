// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/key.h"

#include <sys/auxv.h>
#include <sys/random.h>

void ah_secret_init(struct ah_secret *secret)
{
	if (getrandom(secret, sizeof(*secret), GRND_NONBLOCK) == sizeof(*secret))
		return;
	/* Early in boot, or under seccomp: stretch the 16 random bytes that exec provides. */
	for (size_t i = 0; i < sizeof(secret->bytes); i++)
		secret->bytes[i] = (unsigned char)XXH64((const void *)getauxval(AT_RANDOM), 16, i);
}
