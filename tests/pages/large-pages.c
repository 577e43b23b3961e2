// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A preload that makes the machine seem to have pages of 64 KiB. */
#include <dlfcn.h>
#include <unistd.h>

long sysconf(int name)
{
	long (*real)(int) = dlsym(RTLD_NEXT, "sysconf");

	return name == _SC_PAGESIZE ? 65536 : real(name);
}
