// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A driver that hangs can block a read beyond the reach of any signal. A thread in that state
 * would keep the whole process from exiting, so the reads are made by a child.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/parse.h"
#include "base/text.h"
#include "host/backend.h"

enum {
	READ_DEADLINE_MS = 3000,
	QUERY_DEADLINE_MS = 20000,
	/* One stuck lock can block hundreds of reads, so later ones get less time. */
	PATIENT_TIMEOUTS = 2,
	IMPATIENCE = 8,
	NO_DEADLINE = -1,
	MOST_ABANDONED = 64,
	DYING_MS = 200,
};

struct reader {
	struct backend backend;
	struct backend *inner;
	int needed_fd;
	int socket;
	pid_t child; /* 0 if there is none */
	unsigned int timeouts;
	/* Children that were given up and have not ended, each with the read that holds it. */
	ARRAY(struct abandoned {
		pid_t pid;
		char *key;
	})
	abandoned;
};

struct header {
	int32_t code; /* the request, or the answer's error */
	uint32_t size;
};

static int send_message(int socket, int code, const char *data, size_t size)
{
	struct header header = { code, (uint32_t)size };
	AUTO_BUFFER struct buffer message = { 0 };

	buffer_append(&message, &header, sizeof(header));
	buffer_append(&message, data, size);
	for (size_t done = 0; done < message.size;) {
		ssize_t sent = send(socket, message.data + done, message.size - done, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return -EIO;
		done += sent > 0 ? (size_t)sent : 0;
	}
	return 0;
}

static int await_input(int socket, int64_t deadline)
{
	struct pollfd wait = { .fd = socket, .events = POLLIN };
	int ready;

	do {
		int64_t left = deadline - monotonic_ms();

		ready = poll(&wait, 1, left > 0 ? (int)left : 0);
	} while (ready < 0 && errno == EINTR);
	return ready > 0 ? 0 : ready ? -EIO : -ETIMEDOUT;
}

/* The two sides take turns, so all that arrives belongs to one message. */
static int receive_message(int socket, int64_t deadline, int *code, struct buffer *data)
{
	AUTO_BUFFER struct buffer message = { 0 };
	struct header header = { 0 };
	char chunk[16 * KIB];

	while (message.size < sizeof(header) + header.size) {
		int err = deadline == NO_DEADLINE ? 0 : await_input(socket, deadline);
		ssize_t size;

		if (err)
			return err;
		size = read(socket, chunk, sizeof(chunk));
		if (size < 0 && errno == EINTR)
			continue;
		if (size <= 0)
			return -EIO;
		buffer_append(&message, chunk, (size_t)size);
		if (message.size >= sizeof(header))
			memcpy(&header, message.data, sizeof(header));
	}
	*code = header.code;
	buffer_append(data, message.data + sizeof(header), header.size);
	return 0;
}

/* An abandoned child must not hold a lock, or the pipe that someone reads our output from. */
static void drop_descriptors(int socket, int needed_fd)
{
	AUTO_BUFFER struct buffer open_fds = { 0 };
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	char *rest;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fd != socket && fd != needed_fd && dup2(null, fd) < 0)
			close(fd);
	fetch_list_at(AT_FDCWD, "/proc/self/fd", 0, &open_fds);
	rest = buffer_text(&open_fds);
	for (const char *name; (name = strsep(&rest, "/"));) {
		int64_t fd;

		if (!parse_i64(name, &fd) && fd > STDERR_FILENO && fd != socket && fd != needed_fd)
			close((int)fd);
	}
}

static __attribute__((noreturn)) void serve(const struct reader *reader, int socket)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* What Ctrl-C or a lost terminal means is for the parent to decide. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	drop_descriptors(socket, reader->needed_fd);
	for (;;) {
		AUTO_BUFFER struct buffer key = { 0 };
		AUTO_BUFFER struct buffer answer = { 0 };
		int kind, err;

		if (receive_message(socket, NO_DEADLINE, &kind, &key))
			_exit(0);
		err = reader->inner->fetch(reader->inner, kind, buffer_text(&key), &answer);
		if (send_message(socket, err, answer.data, err ? 0 : answer.size))
			_exit(0);
	}
}

static int start_child(struct reader *reader)
{
	int ends[2], err;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	child = fork();
	err = child < 0 ? -errno : 0;
	if (!child)
		serve(reader, ends[1]);
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	reader->socket = ends[0];
	reader->child = child;
	return 0;
}

static void stop_child(struct reader *reader, int wait_flags)
{
	if (!reader->child)
		return;
	close(reader->socket);
	kill(reader->child, SIGKILL);
	waitpid(reader->child, NULL, wait_flags);
	reader->child = 0;
}

/* Reaps those that have ended. A read that still holds one is not given another. */
static bool would_block_again(struct reader *reader, const char *key)
{
	bool blocked = false;
	size_t kept = 0;

	array_for_each(abandoned, &reader->abandoned) {
		if (waitpid(abandoned->pid, NULL, WNOHANG)) {
			free(abandoned->key);
			continue;
		}
		blocked |= streq(abandoned->key, key);
		reader->abandoned.items[kept++] = *abandoned;
	}
	reader->abandoned.count = kept;
	return blocked || kept >= MOST_ABANDONED;
}

static int ask_child(struct backend *backend, enum fetch_kind kind, const char *key,
		     struct buffer *answer)
{
	struct reader *reader = (struct reader *)backend;
	int64_t allowed = kind == FETCH_QUERY ? QUERY_DEADLINE_MS : READ_DEADLINE_MS;
	int err, result = 0;

	/* The running kernel lists folders and reads links without asking a driver. */
	if (reader->needed_fd < 0 && (kind == FETCH_LINK || kind == FETCH_LIST))
		return reader->inner->fetch(reader->inner, kind, key, answer);
	if (would_block_again(reader, key))
		return -ETIMEDOUT;
	if (reader->timeouts >= PATIENT_TIMEOUTS)
		allowed /= IMPATIENCE;
	err = reader->child ? 0 : start_child(reader);
	if (!err)
		err = send_message(reader->socket, (int)kind, key, strlen(key));
	if (!err)
		err = receive_message(reader->socket, monotonic_ms() + allowed, &result, answer);
	if (!err)
		return result;
	reader->timeouts += err == -ETIMEDOUT;
	if (reader->child)
		*array_push(NULL, &reader->abandoned) =
			(struct abandoned){ reader->child,
					    err == -ETIMEDOUT ? xstrdup(key) : NULL };
	stop_child(reader, WNOHANG);
	/* One that was only slow dies at once, and must not be taken for stuck by a retry. */
	for (int waited = 0; waited < DYING_MS && would_block_again(reader, key); waited += 10)
		usleep(10 * 1000);
	return err;
}

static void close_reader(struct backend *backend)
{
	struct reader *reader = (struct reader *)backend;

	stop_child(reader, 0);
	array_for_each(abandoned, &reader->abandoned)
		free(abandoned->key);
	free(reader->abandoned.items);
	reader->inner->close(reader->inner);
	free(reader);
}

struct backend *deadline_backend(struct backend *inner, int needed_fd)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	*reader = (struct reader){ { ask_child, close_reader }, inner, needed_fd };
	return &reader->backend;
}
