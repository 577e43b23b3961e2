// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The walk over /proc, on a folder that stands in for it. */
#include "../unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "host/query/processes.h"

/* 1 is readable, 2 refuses, 3 ends as the kernel has it end, and 4 is a zombie. */
static int visit(int folder, const char *pid, void *visits)
{
	++*(int *)visits;
	if (streq(pid, "3"))
		assert_int_equal(unlinkat(folder, pid, AT_REMOVEDIR), 0);
	if (streq(pid, "4"))
		return -ENOENT;
	return streq(pid, "1") ? 0 : -EACCES;
}

static void only_a_process_that_still_exists_counts_as_unreadable(void **state)
{
	static const char *const names[] = { "1", "2", "3", "4", "self" };
	char path[] = "/tmp/rdmacost-test-XXXXXX";
	int folder = open(mkdtemp(path), O_RDONLY | O_DIRECTORY), visits = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(mkdirat(folder, names[i], 0700), 0);
	assert_int_equal(proc_for_each_numbered(folder, ".", visit, &visits), 1);
	assert_int_equal(visits, 4);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unlinkat(folder, names[i], AT_REMOVEDIR);
	close(folder);
	rmdir(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_process_that_still_exists_counts_as_unreadable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
