// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes the test binary send itself SIGKILL after its $KILL_AFTER'th change to the machine. */
#include <signal.h>

#include "base/parse.h"
#include "base/replace.h"
#include "reclaim/link.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"

static int kill_point(int result)
{
	static uint64_t changes;
	uint64_t wanted;

	if (!parse_u64(getenv("KILL_AFTER"), &wanted) && ++changes == wanted)
		raise(SIGKILL);
	return result;
}

/* NOLINTBEGIN: the linker chooses these names. */
#define WRAP(name, parameters, arguments)                   \
	__typeof__(name) __real_##name, __wrap_##name;      \
	int __wrap_##name parameters                        \
	{                                                   \
		return kill_point(__real_##name arguments); \
	}

WRAP(file_replace,
     (const char *path, mode_t mode, const void *bytes, size_t size, struct error *error),
     (path, mode, bytes, size, error))
WRAP(store_remove_file, (const char *path, struct error *error), (path, error))
WRAP(sysfs_write, (const char *path, const char *text, int64_t timeout_ms, struct error *error),
     (path, text, timeout_ms, error))
WRAP(link_set_up, (const char *name, bool up), (name, up))
WRAP(link_set_mtu, (const char *name, uint32_t mtu), (name, mtu))
/* NOLINTEND */
