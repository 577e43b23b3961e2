// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * `scenarios NAME [NUMBER]`: a program that knows nothing of rdmacost and uses the stub provider.
 * It checks what must hold in every mode, and prints what depends on sharing.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../unit.h"
#include "check.h"
#include "scarce.h"
#include "stub.h"

static long number;
static struct ibv_pd *pd;

static struct ibv_ah *try_create(struct ibv_pd *on, uint64_t peer)
{
	struct ibv_ah_attr attr = stub_peer(peer);

	return ibv_create_ah(on, &attr);
}

/* Providers look into their own struct behind the handle, and so does this. */
static void check_handle(struct ibv_ah *ah, const struct ibv_pd *on, uint64_t peer)
{
	const struct stub_ah *own = (struct stub_ah *)ah;

	CHECK(ah && own->alive && ah->pd == on && own->attr.grh.dgid.global.interface_id == peer);
}

static struct ibv_ah *create(struct ibv_pd *on, uint64_t peer)
{
	struct ibv_ah *ah = try_create(on, peer);

	check_handle(ah, on, peer);
	return ah;
}

static void destroy(struct ibv_ah *ah)
{
	CHECK(!ibv_destroy_ah(ah));
}

static void print_live(void)
{
	printf("%ld\n", (long)stub()->live);
	fflush(stdout);
}

static void in_child(void (*work)(void))
{
	pid_t child = fork();
	int status;

	if (!child) {
		work();
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

static struct ibv_ah *held[100];

static void hold(void)
{
	for (size_t i = 0; i < 100; i++)
		held[i] = create(pd, i % 10);
}

static void release(void)
{
	for (size_t i = 0; i < 100; i++)
		destroy(held[i]);
}

/* On device NUMBER. */
static void twice(void)
{
	pd = stub_open(number);
	for (int round = 0; round < 2; round++) {
		hold();
		print_live();
		release();
		CHECK(!stub()->live);
	}
}

static void two_pds(void)
{
	struct ibv_pd *other = ibv_alloc_pd(pd->context);

	held[0] = create(pd, 1);
	held[1] = create(other, 1);
}

/* Ends by signal NUMBER. */
static void crash(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(number, SIG_DFL);
	hold();
	raise(number);
}

static void replace_self(void)
{
	hold();
	execl("/proc/self/exe", "scenarios", "hold", NULL);
	CHECK(!"exec");
}

static void failures(void)
{
	static const int errors[] = { ETIMEDOUT, ETIMEDOUT, EINVAL, -1, 524 };

	for (size_t i = 0; i < 5; i++) {
		errno = EDOM;
		stub()->create_error = errors[i];
		CHECK(!try_create(pd, 1) && errno == (errors[i] < 0 ? EDOM : errors[i]));
	}
	stub()->create_error = 0;
	errno = EDOM;
	held[0] = create(pd, 1);
	destroy(create(pd, 1));
	CHECK(errno == EDOM);

	stub()->destroy_error = EBUSY;
	CHECK(ibv_destroy_ah(held[0]) == EBUSY && errno == EBUSY);
	stub()->destroy_error = 0;
	check_handle(held[0], pd, 1);
	destroy(held[0]);
	CHECK(!stub()->live);
}

static void exhaust(void)
{
	stub()->max_ah = 50;
	for (size_t i = 0; i < 100; i++)
		held[i] = try_create(pd, 1);
	print_live();
}

static void age(void)
{
	held[0] = create(pd, 1);
	/* Sleeping too long does no harm. */
	usleep(50000);
	held[1] = create(pd, 1);
	CHECK(held[0] != held[1]);
	destroy(held[0]);
	destroy(held[1]);
}

/* Is rid of the PD in one of three ways, by NUMBER, and gets another at the same address. */
static void reuse_pd(void)
{
	struct ibv_pd *bystander = stub_open(1);
	struct ibv_context *context = pd->context;

	held[0] = create(pd, 1);
	held[1] = create(pd, 1);
	held[2] = create(bystander, 1);
	if (number == 2)
		ibv_unimport_pd(pd);
	else
		CHECK(number ? !ibv_close_device(context) : !ibv_dealloc_pd(pd));
	CHECK(pd == (number == 1 ? stub_open(0) : ibv_alloc_pd(context)));
	held[3] = create(pd, 1);
	held[4] = create(bystander, 1);
	CHECK(held[3] != held[0]);
	print_live();
	for (size_t i = 0; i < 5; i++)
		destroy(held[i]);
	CHECK(!stub()->live);
}

static void busy_pd(void)
{
	stub()->busy_pds = true;
	hold();
	CHECK(ibv_dealloc_pd(pd) == EBUSY);
	destroy(create(pd, 1));
	release();
	CHECK(!ibv_dealloc_pd(pd));
}

static void from_completion(void)
{
	struct ibv_wc wc = { .slid = 7 };

	held[0] = ibv_create_ah_from_wc(pd, &wc, NULL, 1);
	held[1] = ibv_create_ah_from_wc(pd, &wc, NULL, 1);
	held[2] = ibv_create_ah(pd, &(struct ibv_ah_attr){ .dlid = 7, .port_num = 1 });
	CHECK(!ibv_create_ah_from_wc(pd, &wc, NULL, 0) && errno == EINVAL);
	print_live();
	for (size_t i = 0; i < 3; i++)
		destroy(held[i]);
	CHECK(!stub()->live);
}

void *old_create_ah(void *old_pd, void *old_attr);
__asm__(".symver old_create_ah, ibv_create_ah@IBVERBS_1.0");

static void old_interface(void)
{
	CHECK(old_create_ah(NULL, NULL) && stub()->old_creates == 1);
}

static void use_and_tidy_up(void)
{
	struct ibv_ah *own = create(pd, 0);

	CHECK(own != held[0]);
	destroy(own);
	release();
	print_live();
}

static void forks(void)
{
	hold();
	in_child(use_and_tidy_up);
	destroy(create(pd, 0));
	release();
	CHECK(!stub()->live);
}

/* The child's handles are gone by the time that the parent makes its own. */
static void after_child(void)
{
	destroy(create(pd, 0));
	in_child(hold);
	hold();
}

/* Says when it holds its handles, and keeps them to the end of its input. */
static void linger(void)
{
	hold();
	print_live();
	while (getchar() != EOF)
		;
}

static void descriptors(void)
{
	int before = dup(0), after;

	close(before);
	hold();
	after = dup(0);
	CHECK(after == before);
}

static void *churn(void *argument)
{
	uint64_t seed = (uintptr_t)argument;
	struct ibv_ah *own[4] = { 0 };

	for (long i = 0; i < number; i++) {
		struct ibv_ah **slot = &own[random_below(&seed, 4)];

		if (*slot)
			destroy(*slot);
		*slot = create(pd, random_below(&seed, 16));
	}
	for (size_t i = 0; i < 4; i++)
		destroy(own[i]);
	return NULL;
}

/* NUMBER creates on each of four threads. */
static void beside_threads(void (*work)(void))
{
	pthread_t threads[4];

	for (uintptr_t i = 0; i < 4; i++)
		CHECK(!pthread_create(&threads[i], NULL, churn, (void *)i));
	for (int i = 0; i < 30; i++)
		work();
	for (size_t i = 0; i < 4; i++)
		CHECK(!pthread_join(threads[i], NULL));
	CHECK(!stub()->live);
}

static void free_a_pd(void)
{
	CHECK(!ibv_dealloc_pd(ibv_alloc_pd(pd->context)));
}

static void threads(void)
{
	beside_threads(free_a_pd);
}

static void fork_and_hold(void)
{
	in_child(hold);
}

static void fork_among_threads(void)
{
	beside_threads(fork_and_hold);
}

/* Fails each allocation in turn: alone, or if NUMBER is 1 with all that follow. */
static void scarce_memory(void)
{
	long allowed = 0;

	do {
		make_memory_scarce(allowed++, number ? INT32_MAX : 1);
		errno = EDOM;
		hold();
		release();
		CHECK(!stub()->live && errno == EDOM);
	} while (make_memory_plentiful());
	printf("%ld\n", allowed);
}

int main(int argc, char **argv)
{
#define SCENARIO(name)      \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		SCENARIO(hold),
		SCENARIO(twice),
		SCENARIO(two_pds),
		SCENARIO(crash),
		SCENARIO(replace_self),
		SCENARIO(failures),
		SCENARIO(exhaust),
		SCENARIO(age),
		SCENARIO(reuse_pd),
		SCENARIO(busy_pd),
		SCENARIO(from_completion),
		SCENARIO(old_interface),
		SCENARIO(forks),
		SCENARIO(after_child),
		SCENARIO(linger),
		SCENARIO(descriptors),
		SCENARIO(threads),
		SCENARIO(fork_among_threads),
		SCENARIO(scarce_memory),
	};

	CHECK(argc > 1);
	number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	pd = stub_open(0);
	for (size_t i = 0; i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	return 2;
}
