// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/qp_dump.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "base/cleanup.h"
#include "host/locks.h"

/* The fix added this function. Distributions backport, so the version says nothing. */
bool qp_dump_is_safe(void)
{
	static bool guards;
	AUTO_FCLOSE FILE *symbols = guards ? NULL : fopen("/proc/kallsyms", "re");
	char line[256];

	while (symbols && !guards && fgets(line, sizeof(line), symbols))
		guards = strstr(line, " rdma_restrack_begin_del");
	return guards;
}

static bool write_is_pending(void)
{
	AUTO_CLOSE int writer = open(WRITER_PATH, O_RDONLY | O_CLOEXEC);

	return writer < 0 ? errno != ENOENT : flock(writer, LOCK_SH | LOCK_NB);
}

int qp_dump_lock(int *lock)
{
	struct flock whole = { .l_type = F_RDLCK };

	*lock = open(LOCK_PATH, O_RDONLY | O_CLOEXEC);
	if (*lock < 0)
		return errno == ENOENT ? 0 : -errno;
	/* The run that holds it may be the one that waits for this answer. */
	if (fcntl(*lock, F_SETLK, &whole) &&
	    (fcntl(*lock, F_GETLK, &whole) || whole.l_pid != getppid()))
		return -EBUSY;
	return write_is_pending() ? -EBUSY : 0;
}
