// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/key.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>

void ah_secret_init(struct ah_secret *secret)
{
	unsigned char seed[16];

	if (getrandom(secret, sizeof(*secret), GRND_NONBLOCK) == sizeof(*secret))
		return;
	/* Early in boot, or under seccomp: stretch the 16 random bytes that exec provides. */
	memcpy(seed, (const void *)getauxval(AT_RANDOM), sizeof(seed));
	for (size_t i = 0; i < sizeof(secret->bytes); i++)
		secret->bytes[i] = (unsigned char)XXH64(seed, sizeof(seed), i);
}
