// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Times a get and a put of random held keys. The contenders take turns; medians are printed. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "ah-rivals.h"
#include "base/clock.h"
#include "libah/cache.h"
#include "stub.h"

enum {
	ROUNDS = 15,
	TURN_NS = 20000000,
	/* Filling the list takes quadratic time. */
	LONGEST_LIST = 10000,
};

struct contender {
	const struct sharer *sharer;
	void *cache;
	struct ibv_ah **held;
	uint32_t size;
	double bytes; /* a handle, the provider's own included */
};

struct worker {
	const struct contender *contender;
	pthread_barrier_t *start;
	uint64_t seed, pairs;
	int64_t began, ended;
};

static struct ibv_pd *pd;

static void *work(void *argument)
{
	struct worker *worker = argument;
	const struct contender contender = *worker->contender;
	struct ibv_ah_attr attr = stub_peer(0);
	uint64_t seed = worker->seed, pairs = 0;

	pthread_barrier_wait(worker->start);
	worker->began = monotonic_ns();
	do {
		for (int i = 0; i < 128; i++, pairs++) {
			seed = seed * 6364136223846793005 + 1442695040888963407;
			attr.grh.dgid.global.interface_id = (seed >> 32) * contender.size >> 32;
			contender.sharer->put(contender.cache,
					      contender.sharer->get(contender.cache, &attr));
		}
	} while (monotonic_ns() - worker->began < TURN_NS);
	worker->ended = monotonic_ns();
	worker->pairs = pairs;
	return NULL;
}

/* Left to itself, the scheduler may run two short threads one after the other. */
static void start_pinned(pthread_t *thread, struct worker *worker, int index)
{
	cpu_set_t allowed, one;
	pthread_attr_t attr;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	index %= CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; !CPU_COUNT(&one); cpu++)
		if (CPU_ISSET(cpu, &allowed) && !index--)
			CPU_SET(cpu, &one);
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, sizeof(one), &one);
	if (pthread_create(thread, &attr, work, worker))
		abort();
	pthread_attr_destroy(&attr);
}

/* Wall time for one pair. Even one worker is a thread, so that glibc elides nobody's locks. */
static double take_turn(const struct contender *contender, int threads, int round)
{
	int64_t began = INT64_MAX, ended = 0;
	pthread_barrier_t start;
	struct worker workers[2];
	uint64_t pairs = 0;
	pthread_t ids[2];

	pthread_barrier_init(&start, NULL, threads);
	for (int i = 0; i < threads; i++) {
		workers[i] = (struct worker){ contender, &start, 2 * round + i };
		start_pinned(&ids[i], &workers[i], i);
	}
	for (int i = 0; i < threads; i++) {
		pthread_join(ids[i], NULL);
		pairs += workers[i].pairs;
		began = workers[i].began < began ? workers[i].began : began;
		ended = workers[i].ended > ended ? workers[i].ended : ended;
	}
	pthread_barrier_destroy(&start);
	return (double)(ended - began) / pairs;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare_doubles);
	return values[ROUNDS / 2];
}

static double heap_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

static struct contender fill(const struct sharer *sharer, uint32_t size)
{
	struct contender contender = { sharer, NULL, calloc(size, sizeof(struct ibv_ah *)), size };
	double before = heap_in_use();

	if (!contender.held)
		abort();
	contender.cache = sharer->create(pd);
	for (uint32_t i = 0; i < size; i++) {
		struct ibv_ah_attr attr = stub_peer(i);

		contender.held[i] = sharer->get(contender.cache, &attr);
	}
	contender.bytes = (heap_in_use() - before) / size;
	return contender;
}

static void drain(struct contender *contender)
{
	while (contender->size)
		contender->sharer->put(contender->cache, contender->held[--contender->size]);
	contender->sharer->free(contender->cache);
	free(contender->held);
}

static int create_handle(void *context, struct ibv_pd *on, const struct ibv_ah_attr *attr,
			 struct ibv_ah **ah)
{
	*ah = ibv_create_ah(on, (struct ibv_ah_attr *)attr);
	return *ah ? 0 : -errno;
}

static int destroy_handle(void *context, struct ibv_ah *ah)
{
	return -ibv_destroy_ah(ah);
}

/* The public interface does not show its tables, so this fills the same cache directly. */
static struct ah_cache_probes count_probes(uint32_t size)
{
	struct ah_cache *cache =
		ah_cache_new(&(struct ah_provider){ create_handle, destroy_handle }, 1);
	struct ibv_ah **held = calloc(size, sizeof(*held));
	struct ah_cache_probes probes;

	for (uint32_t i = 0; i < size; i++) {
		struct ibv_ah_attr attr = stub_peer(i);

		if (!cache || !held || ah_cache_get(cache, pd, &attr, 0, NULL, &held[i]))
			abort();
	}
	probes = ah_cache_probes(cache);
	while (size)
		ah_cache_put(cache, held[--size], NULL);
	ah_cache_free(cache);
	free(held);
	return probes;
}

static void print_race(const struct contender *contenders, size_t count, int threads)
{
	double times[3][ROUNDS];

	for (int round = 0; round < ROUNDS; round++)
		for (size_t i = 0; i < count; i++)
			times[i][round] = take_turn(&contenders[i], threads, round);
	for (size_t i = 1; i < count; i++)
		for (int round = 0; round < ROUNDS; round++)
			times[i][round] /= times[0][round];
	printf(" %8.1f", median(times[0]));
	for (size_t i = 1; i < count; i++)
		printf(" %8.2fx", median(times[i]));
}

static size_t provider_bytes(void)
{
	struct ibv_ah_attr attr = stub_peer(0);
	struct ibv_ah *ah = ibv_create_ah(pd, &attr);
	size_t bytes = malloc_usable_size(ah) + sizeof(size_t);

	ibv_destroy_ah(ah);
	return bytes;
}

static void print_row(uint32_t size)
{
	struct contender contenders[3];
	struct ah_cache_probes probes = count_probes(size);
	size_t count = 0;
	double bytes;
	long creates;

	contenders[count++] = fill(&with_library, size);
	contenders[count++] = fill(&with_glib, size);
	if (size <= LONGEST_LIST)
		contenders[count++] = fill(&with_list, size);
	bytes = contenders[0].bytes - provider_bytes();
	creates = stub()->creates;
	printf("%8u", size);
	print_race(contenders, count, 1);
	if (count < 3)
		printf(" %9s", "-");
	print_race(contenders, 2, 2);
	printf(" %7.2f %7.2f %7.0f\n", probes.by_key, probes.by_pointer, bytes);
	fflush(stdout);
	while (count)
		drain(&contenders[--count]);
	/* Every timed get must have been a hit. */
	if (stub()->creates != creates || stub()->live)
		abort();
}

int main(int argc, char **argv)
{
	pd = stub_open(0);
	puts("         ---------- one thread ------ --- two threads -- ---- probes ---   bytes\n"
	     " handles       ns   vs GLib   vs list       ns   vs GLib     key pointer /handle");
	for (int i = 1; i < argc; i++) {
		unsigned long size = strtoul(argv[i], NULL, 10);

		if (!size || size > INT32_MAX / 4) {
			fprintf(stderr, "not a number of handles: %s\n", argv[i]);
			return 2;
		}
		print_row(size);
	}
	return 0;
}
