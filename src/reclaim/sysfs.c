// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/sysfs.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "host/locks.h"

struct reply {
	int err;
	int64_t began_ns;
};

static int64_t last_write_ns;

static int lock_writer(void)
{
	int fd = open(WRITER_PATH, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	int err;

	if (fd < 0)
		return -errno;
	if (!flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

bool sysfs_write_is_pending(void)
{
	AUTO_CLOSE int writer = lock_writer();

	return writer == -EWOULDBLOCK;
}

/* A stuck child that kept our output open would hang the shell or the SSH session that reads it. */
static void keep_only(int reply, int writer)
{
	dup2(reply, STDOUT_FILENO);
	dup2(writer, STDIN_FILENO);
	if (!syscall(__NR_close_range, STDERR_FILENO, ~0U, 0))
		return;
	for (int fd = STDERR_FILENO; fd < 1024; fd++)
		close(fd);
}

static _Noreturn void write_in_child(const char *path, const char *text, int reply, int writer)
{
	struct reply answer = { 0 };
	int fd;

	/* Out of reach of Ctrl-C: a signal would make a probe fail half way. */
	setsid();
	keep_only(reply, writer);
	fd = open(path, O_WRONLY);
	answer.began_ns = monotonic_ns();
	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		answer.err = -errno;
	_exit(write(STDOUT_FILENO, &answer, sizeof(answer)) != sizeof(answer));
}

static int await_reply(pid_t child, int reply, int64_t timeout_ms)
{
	struct pollfd readable = { .fd = reply, .events = POLLIN };
	int64_t deadline = monotonic_ms() + timeout_ms, left = timeout_ms;
	struct reply answer;

	while (poll(&readable, 1, (int)left) <= 0) {
		left = deadline - monotonic_ms();
		if (left <= 0)
			return ERR_STUCK;
	}
	if (read(reply, &answer, sizeof(answer)) != sizeof(answer))
		answer = (struct reply){ -ECHILD };
	waitpid(child, NULL, 0);
	last_write_ns = answer.began_ns;
	return answer.err == ERR_STUCK ? -EIO : answer.err;
}

int64_t sysfs_last_write_ns(void)
{
	return last_write_ns;
}

static int write_from_child(const char *path, const char *text, int64_t timeout_ms)
{
	AUTO_CLOSE int writer = lock_writer();
	int ends[2], err;
	pid_t child;

	if (writer < 0)
		return writer == -EWOULDBLOCK ? ERR_STUCK : writer;
	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	child = fork();
	if (!child)
		write_in_child(path, text, ends[1], writer);
	err = child < 0 ? -errno : 0;
	close(ends[1]);
	if (!err)
		err = await_reply(child, ends[0], timeout_ms);
	close(ends[0]);
	return err;
}

int sysfs_write(const char *path, const char *text, int64_t timeout_ms, struct error *error)
{
	int err = write_from_child(path, text, timeout_ms);

	if (err == ERR_STUCK)
		return error_set(error, err, "the write to %s has not returned after %g s", path,
				 (double)timeout_ms / 1000);
	return err ? error_errno(error, err, "writing to %s", path) : 0;
}
