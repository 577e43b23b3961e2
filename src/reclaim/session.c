// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "host/locks.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "reclaim/persist.h"
#include "reclaim/store.h"
#include "reclaim/sysfs.h"

#define MAKE_ROOM "Make it writable, or make room there."
#define REPAIR "Repair the file or move it away."

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number)
{
	interrupted = 1;
}

bool session_interrupted(void)
{
	return interrupted;
}

static void hold_signals(void)
{
	struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGQUIT, &action, NULL);
	/* If a step cuts the operator's connection, the rollback is what brings it back. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTSTP, SIG_IGN);
}

void sleep_ms(int64_t milliseconds)
{
	struct timespec left = { milliseconds / 1000, milliseconds % 1000 * 1000000 };

	while (nanosleep(&left, &left) && errno == EINTR)
		continue;
}

void session_progress(const struct session *session, const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);

	session->progress(text);
}

struct machine *session_collect(struct session *session)
{
	struct machine *machine = collect_listing_qps(session->host, QUEUES_ANYWAY);

	assess(machine);
	return machine;
}

/* A POSIX lock, because children do not inherit it and some of ours may never end. */
static int wait_for_lock(struct session *session, int fd)
{
	int64_t deadline = monotonic_ms() + session->timeout_ms;
	struct flock whole = { .l_type = F_WRLCK };

	for (bool first = true; fcntl(fd, F_SETLK, &whole); first = false) {
		if (errno != EAGAIN && errno != EACCES)
			return -errno;
		if (!session->unattended && monotonic_ms() >= deadline)
			return -EAGAIN;
		if (first)
			session_progress(session, "waiting for another run to end");
		sleep_ms(100);
	}
	return 0;
}

static bool take_lock(struct session *session)
{
	int err = store_make_folders(RUN_FOLDER);

	if (!err) {
		session->lock = open(LOCK_PATH, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		err = session->lock < 0 ? -errno : wait_for_lock(session, session->lock);
		if (err && session->lock >= 0)
			close(session->lock);
	}
	if (err == -EAGAIN)
		plan_refuse(session->plan, GUARD_LOCKED, "Try again when it has ended.",
			    "another run of rdmacost is changing this machine");
	else if (err)
		plan_refuse(session->plan, GUARD_STATE_DIRECTORY, MAKE_ROOM, "cannot write %s: %s",
			    LOCK_PATH, strerror(-err));
	session->locked = !err;
	return session->locked;
}

static bool load(struct session *session, enum state_file which)
{
	struct error error;

	if (!state_load(&session->plan->arena, "", which, &session->state[which], &error))
		return true;
	plan_refuse(session->plan, GUARD_STATE_DIRECTORY, REPAIR, "%s", error.text);
	return false;
}

/* The write of a run that was killed may still be on its way, or may never return. */
static bool outlast_pending_write(struct session *session)
{
	int64_t deadline = monotonic_ms() + session->timeout_ms;
	const char *stuck = NULL;

	array_for_each_pointer(entry, &session->state[STATE_JOURNAL])
		if (entry->phase == PHASE_STUCK)
			stuck = entry->pci;
	while (sysfs_write_is_pending()) {
		if (stuck || monotonic_ms() >= deadline) {
			session->plan->needs_person = true;
			plan_refuse(session->plan, GUARD_STUCK, STUCK_ADVICE,
				    "the driver of %s has not yet returned from an earlier run",
				    stuck ?: "a function");
			return false;
		}
		sleep_ms(100);
	}
	return true;
}

bool session_begin(struct session *session)
{
	if (session->plan->obstacle.id)
		return false;
	if (session->locked)
		return true;
	if (geteuid()) {
		plan_refuse(session->plan, GUARD_ROOT, "Run it with sudo.",
			    "only root can bind and unbind drivers");
		return false;
	}
	/* The report lists what is parked to everyone. */
	umask(022);
	if (!take_lock(session) || !load(session, STATE_JOURNAL) || !outlast_pending_write(session))
		return false;
	hold_signals();
	return true;
}

bool session_read_journal(struct session *session)
{
	return load(session, STATE_JOURNAL);
}

bool session_check_storage(struct session *session)
{
	struct plan *plan = session->plan;
	struct measurements measurements;
	struct error error;

	if (!load(session, STATE_PARKED) || !load(session, STATE_ATTEMPTS))
		return false;
	if (measurements_load(&plan->arena, &measurements, &error))
		plan_refuse(plan, GUARD_STATE_DIRECTORY, REPAIR, "%s", error.text);
	else if (store_check_folder(RUN_FOLDER, &error) || store_check_folder(LIB_FOLDER, &error) ||
		 (plan->persistent && persist_check(&error)))
		plan_refuse(plan, GUARD_STATE_DIRECTORY, MAKE_ROOM, "%s", error.text);
	return !plan->obstacle.id;
}

void session_end(struct session *session)
{
	if (session->locked)
		close(session->lock);
	session->locked = false;
}
