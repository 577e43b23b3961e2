// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/record.h"
#include "host/query/queries.h"

/* Fixed in the kernel's include/linux/proc_ns.h. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU
#define INITIAL_USER_NAMESPACE 0xeffffffdU

static bool has_left(const char *namespace, ino_t initial)
{
	struct stat status;

	return !stat(namespace, &status) && status.st_ino != initial;
}

int query_system(const char *argument, struct buffer *out)
{
	struct utsname names;

	if (uname(&names))
		return -errno;
	record_begin(out, "system");
	record_text(out, "hostname", names.nodename);
	record_text(out, "kernel", names.release);
	record_text(out, "arch", names.machine);
	record_number(out, "page_size", (uint64_t)sysconf(_SC_PAGESIZE));
	record_number(out, "root", !geteuid());
	record_number(out, "container",
		      has_left("/proc/self/ns/pid", INITIAL_PID_NAMESPACE) ||
			      has_left("/proc/self/ns/user", INITIAL_USER_NAMESPACE));
	record_number(out, "complete", 1);
	record_end(out);
	return 0;
}
