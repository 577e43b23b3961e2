// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Walks the I/O page table of the test driver in noted/, and prints JSON.
 *   reach compare PCI WALKS MEETINGS    counts the frames that differ from the driver's notes
 *   reach pin PCI MIB small|huge DEADLINE_MS    with a buffer of its own mapped twice
 *   reach job PCI               maps and frees buffers for ever
 *   reach records PCI           the query's answer, as it is
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "bpf/iommu/reach.h"
#include "host/query/queries.h"

enum note {
	STAYS = 1,
	COMES_AND_GOES,
	WAS_PINNED,
	NOTES,
};

static ARRAY(struct span) spans[NOTES];
static const char *pci;
static struct reach_meter *meter;

static void walk(struct reach *reach, int64_t deadline_ms)
{
	struct error error;

	if ((!meter && reach_meter_open(&meter, &error)) ||
	    reach_measure(meter, pci, monotonic_ms() + deadline_ms, reach, &error))
		errx(1, "%s", error.text);
}

static void read_notes(void)
{
	AUTO_BUFFER struct buffer notes = { 0 };

	if (file_read("/dev/noted", 64 * MIB, &notes, NULL))
		errx(1, "cannot read /dev/noted");
	for (enum note kind = STAYS; kind < NOTES; kind++) {
		const char *at = notes.data;

		spans[kind].count = 0;
		while ((at = memchr(at, kind, (size_t)(notes.data + notes.size - at)))) {
			uint64_t first = (uint64_t)(at - notes.data);

			at += strspn(at, (const char[]){ (char)kind, 0 });
			*array_push(NULL, &spans[kind]) =
				(struct span){ first, (uint64_t)(at - notes.data) };
		}
	}
}

static uint64_t found_of(enum note kind, const struct frames *frames)
{
	uint64_t count = 0;

	array_for_each(span, &spans[kind])
		count += frames ? frames_within(frames, *span) : span->end - span->first;
	return count;
}

/* How often a walk meets passing frames depends on the host, so it may take more than @least. */
static void compare(uint64_t least, uint64_t meetings)
{
	uint64_t walks = 0, noted, missing = 0, false_frames = 0, met_churn = 0, met_job = 0;

	read_notes();
	noted = found_of(STAYS, NULL);
	for (; walks < (MIN(met_churn, met_job) < meetings ? 20 * least : least); walks++) {
		AUTO_REACH struct reach reach = { 0 };
		uint64_t staying, passing;

		walk(&reach, 60000);
		staying = found_of(STAYS, &reach.driver);
		passing = found_of(COMES_AND_GOES, &reach.driver);
		missing += noted - staying;
		false_frames += reach.driver.count - staying - passing;
		if (found_of(WAS_PINNED, &reach.pinned) < reach.pinned.count)
			read_notes();
		false_frames += reach.pinned.count - found_of(WAS_PINNED, &reach.pinned);
		met_churn += passing > 0;
		met_job += reach.pinned.count > 0;
	}
	printf("{\"walks\":%" PRIu64 ",\"noted\":%" PRIu64 ",\"missing\":%" PRIu64
	       ",\"false\":%" PRIu64 ",\"met_churn\":%" PRIu64 ",\"met_job\":%" PRIu64 "}\n",
	       walks, noted, missing, false_frames, met_churn, met_job);
}

static char *allocate(size_t size, int flags)
{
	char *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	if (buffer == MAP_FAILED)
		err(1, "mmap");
	madvise(buffer, size, MADV_NOHUGEPAGE);
	return buffer;
}

static int map_buffer(const char *buffer, size_t size)
{
	unsigned long range[] = { (unsigned long)buffer, size };
	int fd = open("/dev/noted", O_WRONLY | O_CLOEXEC);

	if (write(fd, range, sizeof(range)) < 0)
		err(1, "/dev/noted");
	return fd;
}

static void pin(size_t size, bool huge, int64_t deadline_ms)
{
	char *buffer = allocate(size, MAP_PRIVATE | (huge ? MAP_HUGETLB : 0));
	AUTO_REACH struct reach reach = { 0 };
	int64_t least = INT64_MAX;
	unsigned int shift;

	map_buffer(buffer, size);
	map_buffer(buffer, size);
	walk(&reach, 0);
	for (int round = 0; round < 5; round++) {
		int64_t start = monotonic_ns();

		reach_release(&reach);
		reach.cut_short = false;
		meter->memory.flags.lookups = 0;
		walk(&reach, deadline_ms);
		least = MIN(least, monotonic_ns() - start);
	}
	shift = meter->memory.ram.page_shift;
	printf("{\"bytes\":%" PRIu64 ",\"pinned\":%" PRIu64 ",\"cut_short\":%d,\"lookups\":%" PRIu64
	       ",\"ns\":%" PRId64 "}\n",
	       reach.driver.count << shift, reach.pinned.count << shift, reach.cut_short,
	       meter->memory.flags.lookups, least);
}

static __attribute__((noreturn)) void job(void)
{
	for (unsigned int round = 0;; round++) {
		char *buffer = allocate(MIB, round % 2 ? MAP_PRIVATE : MAP_SHARED);
		int fd = map_buffer(buffer, MIB);

		/* Its pages then go straight back when they are unpinned. */
		munmap(buffer, MIB);
		usleep(2000);
		close(fd);
		usleep(2000);
	}
}

int main(int argc, char **argv)
{
	AUTO_BUFFER struct buffer records = { 0 };

	pci = argc > 2 ? argv[2] : NULL;
	if (argc == 5 && streq(argv[1], "compare"))
		compare(strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10));
	else if (argc == 6 && streq(argv[1], "pin"))
		pin(strtoul(argv[3], NULL, 10) * MIB, streq(argv[4], "huge"),
		    strtol(argv[5], NULL, 10));
	else if (argc == 3 && streq(argv[1], "job"))
		job();
	else if (argc == 3 && streq(argv[1], "records") && !query_iommu_tables(pci, &records))
		fputs(buffer_text(&records), stdout);
	else
		errx(2, "see the head of tests/iommu/reach.c");
	return 0;
}
