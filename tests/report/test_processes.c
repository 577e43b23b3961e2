// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The walk over /proc, on this process and on a folder that stands in for /proc. */
#include "../unit.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cleanup.h"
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

#define MARK 200

static int count_mark(int folder, const char *number, void *marks)
{
	*(int *)marks += streq(number, "200");
	return 0;
}

static int marks_held(void)
{
	int proc = open("/proc", O_RDONLY | O_DIRECTORY), marks = 0;
	AUTO_FREE char *pid = xasprintf("%d", getpid());
	uint64_t failures = proc_for_each_descriptor(proc, pid, count_mark, &marks);

	close(proc);
	return failures ? -1 : marks;
}

static void *hold_in_own_table(void *marks)
{
	if (!unshare(CLONE_FILES) && dup2(STDERR_FILENO, MARK) == MARK)
		*(int *)marks = marks_held();
	return NULL;
}

static void a_descriptor_is_found_with_one_thread_and_in_a_second_ones_table(void **state)
{
	pthread_t thread;
	int marks = 0;

	assert_int_equal(dup2(STDERR_FILENO, MARK), MARK);
	assert_int_equal(marks_held(), 1);
	close(MARK);
	assert_int_equal(marks_held(), 0);
	assert_int_equal(pthread_create(&thread, NULL, hold_in_own_table, &marks), 0);
	pthread_join(thread, NULL);
	assert_int_equal(marks, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_process_that_still_exists_counts_as_unreadable),
		cmocka_unit_test(a_descriptor_is_found_with_one_thread_and_in_a_second_ones_table),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
