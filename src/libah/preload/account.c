// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/preload/account.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	/* Looking for dead processes takes at most one part in this many of the time. */
	SWEEP_PAUSE_FACTOR = 50,
};

static struct ah_ledger *ledger;
static char ledger_path[sizeof("/proc/4294967295/fd/4294967295")];
static uint64_t ledger_token;
static int64_t next_sweep;

/* The program must never find a descriptor of ours, so the file is opened anew for each use. */
static int open_ledger(void)
{
	struct stat status;
	uint64_t token;
	int fd;

	/* On another host, or once rdmacost has ended, the path can name anything. */
	if (stat(ledger_path, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size != sizeof(*ledger))
		return -1;
	fd = open(ledger_path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -1;
	if (pread(fd, &token, sizeof(token), 0) == sizeof(token) && token == ledger_token)
		return fd;
	close(fd);
	return -1;
}

static void with_ledger_file(void (*use)(int fd, void *context), void *context)
{
	int cancel, fd;

	/* Our callers hold a lock, and open() is a cancellation point. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	fd = open_ledger();
	if (fd >= 0) {
		use(fd, context);
		close(fd);
	}
	pthread_setcancelstate(cancel, NULL);
}

static void map_ledger(int fd, void *context)
{
	void *mapped = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE,
			    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);

	ledger = mapped == MAP_FAILED ? NULL : mapped;
}

struct ah_ledger *ledger_attach(const struct ah_settings *settings)
{
	snprintf(ledger_path, sizeof(ledger_path), "/proc/%u/fd/%u", settings->pid, settings->fd);
	ledger_token = settings->token;
	with_ledger_file(map_ledger, NULL);
	if (!ledger)
		map_ledger(-1, NULL);
	return ledger;
}

static bool lock_slot(int fd, uint32_t number, short type)
{
	struct flock lock = { .l_type = type, .l_start = number, .l_len = 1 };

	return !fcntl(fd, F_OFD_SETLK, &lock);
}

static struct ah_ledger_device *row_at(uint32_t number)
{
	return number < AH_LEDGER_DEVICES ? &ledger->devices[number] : &ledger->other_devices;
}

/* With the slot locked. */
static void clear_slot(struct ah_ledger_slot *slot)
{
	uint32_t device = atomic_exchange(&slot->device, 0);

	for (int gauge = 0; device && gauge < AH_GAUGES; gauge++)
		row_at(device - 1)->levels[gauge] -= atomic_exchange(&slot->levels[gauge], 0);
}

/* Subtracts the handles of processes that have exited, crashed or called exec. */
static void sweep(int fd, void *context)
{
	for (uint32_t i = 0; i < ledger->slots_used && i < AH_LEDGER_SLOTS; i++) {
		if (ledger->slots[i].device && lock_slot(fd, i, F_WRLCK)) {
			clear_slot(&ledger->slots[i]);
			lock_slot(fd, i, F_UNLCK);
		}
	}
}

/*
 * A mapping keeps the open file, and with it the lock, after close(). One that children do not
 * inherit lasts exactly as long as this process's handles can.
 */
static bool keep_lock(int fd)
{
	void *anchor = mmap(NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);

	if (anchor == MAP_FAILED)
		return false;
	if (!madvise(anchor, 1, MADV_DONTFORK))
		return true;
	munmap(anchor, 1);
	return false;
}

static void take_slot(int fd, void *context)
{
	struct account *account = context;
	uint32_t number = 0, used;

	sweep(fd, NULL);
	while (number < AH_LEDGER_SLOTS &&
	       (ledger->slots[number].device || !lock_slot(fd, number, F_WRLCK)))
		number++;
	if (number == AH_LEDGER_SLOTS || !keep_lock(fd))
		return;
	account->slot = &ledger->slots[number];
	clear_slot(account->slot);
	account->slot->device = account->device == &ledger->other_devices ?
					AH_LEDGER_DEVICES + 1 :
					account->device - ledger->devices + 1;
	used = ledger->slots_used;
	while (used <= number &&
	       !atomic_compare_exchange_weak(&ledger->slots_used, &used, number + 1))
		;
}

static struct ah_ledger_device *row_named(const char *name)
{
	size_t length = strnlen(name, AH_DEVICE_NAME_SIZE - 1);
	uint64_t id = XXH64(name, length, 0) | 1;

	for (size_t i = 0; i < AH_LEDGER_DEVICES; i++) {
		struct ah_ledger_device *row = &ledger->devices[i];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&row->id, &found, id))
			memcpy(row->name, name, length);
		else if (found != id)
			continue;
		return row;
	}
	return &ledger->other_devices;
}

struct account account_open(const char *device_name)
{
	struct account account = { .device = row_named(device_name) };

	with_ledger_file(take_slot, &account);
	if (!account.slot)
		ledger->slot_failures++;
	return account;
}

static void sweep_if_due(void)
{
	int64_t start = precise_now();

	if (start < next_sweep)
		return;
	with_ledger_file(sweep, NULL);
	next_sweep = start + (precise_now() - start) * SWEEP_PAUSE_FACTOR;
}

static int64_t move(_Atomic int64_t *level, int64_t change)
{
	return atomic_fetch_add(level, change) + change;
}

void account_move(const struct account *account, enum ah_gauge gauge, int64_t change)
{
	struct ah_ledger_device *device = account->device;
	int64_t own = account->slot ? move(&account->slot->levels[gauge], change) : 0;
	int64_t level = move(&device->levels[gauge], change);
	int64_t peak = device->peaks[gauge];

	if (change <= 0 || level <= peak)
		return;
	/* A new peak must not rest on the handles of the dead. */
	if (level != own) {
		sweep_if_due();
		level = device->levels[gauge];
	}
	while (level > peak && !atomic_compare_exchange_weak(&device->peaks[gauge], &peak, level))
		;
}
