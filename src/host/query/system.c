// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <sys/utsname.h>

#include "base/record.h"
#include "base/text.h"
#include "host/query/container.h"
#include "host/query/queries.h"

int query_system(const char *argument, struct buffer *out)
{
	AUTO_BUFFER struct buffer lacks = { 0 };
	bool mounted = streq(argument, "mounted"), confined;
	struct utsname names;

	if (!container_examine(&lacks, &confined) && mounted)
		return -ENODATA;
	if (uname(&names))
		return -errno;
	record_begin(out, "system");
	record_text(out, "hostname", names.nodename);
	record_text(out, "kernel", names.release);
	record_text(out, "arch", names.machine);
	record_number(out, "page_size", (uint64_t)sysconf(_SC_PAGESIZE));
	record_number(out, "root", !geteuid());
	record_number(out, "container", confined || mounted);
	record_text(out, "lacks", lacks.data);
	record_number(out, "complete", !mounted);
	record_end(out);
	return 0;
}
