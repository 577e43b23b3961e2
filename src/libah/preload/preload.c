// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The verbs that `rdmacost ah` stands in for. Each returns what the provider returned, with the
 * provider's errno. When the bookkeeping fails, the call still goes through.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "libah/cache.h"
#include "libah/preload/real.h"
#include "libah/preload/tracker.h"

#define EXPORT __attribute__((visibility("default")))

enum activity {
	NO_VERBS_SEEN,
	VERBS_LOADED,
	CREATE_SEEN,
};

static struct ah_settings settings;
static struct ah_ledger *ledger; /* NULL unless started by rdmacost */
static struct ah_cache *cache;	 /* NULL unless sharing */
static _Atomic enum activity activity;

/* One call of the program's. */
struct call {
	struct device *device; /* NULL if it is not counted */
	int errno_value;       /* the program's at first, then what the provider left */
	bool reached_provider;
	int64_t took;
	int error;  /* the errno that a failed create set, if any */
	int result; /* of a destroy */
};

static void count(const struct call *call, enum ah_counter counter, uint64_t amount)
{
	if (call->device)
		account_add(&call->device->account, counter, amount);
}

static int provider_create(void *context, struct ibv_pd *pd, const struct ibv_ah_attr *attr,
			   struct ibv_ah **ah)
{
	struct call *call = context;
	int64_t start = precise_now();

	/* Some providers fail without setting it, and an old value is not their answer. */
	errno = 0;
	*ah = real_create_ah(pd, (struct ibv_ah_attr *)attr);
	call->error = errno;
	call->errno_value = errno ?: call->errno_value;
	call->reached_provider = true;
	call->took = precise_now() - start;
	count(call, AH_CREATE_NS, call->took);
	count(call, AH_REAL_CREATES, 1);
	return *ah ? 0 : -EIO;
}

static int provider_destroy(void *context, struct ibv_ah *ah)
{
	struct call *call = context;
	int64_t start = precise_now();

	errno = call->errno_value;
	call->result = real_destroy_ah(ah);
	call->errno_value = errno;
	count(call, AH_DESTROY_NS, precise_now() - start);
	count(call, AH_REAL_DESTROYS, 1);
	if (call->result)
		count(call, AH_FAILED_DESTROYS, 1);
	return call->result ? -EIO : 0;
}

static void note_verbs_loaded(void)
{
	enum activity before = NO_VERBS_SEEN;

	if (activity == before && verbs_loaded() &&
	    atomic_compare_exchange_strong(&activity, &before, VERBS_LOADED))
		ledger->silent++;
}

static void note_create(void)
{
	if (activity != CREATE_SEEN && atomic_exchange(&activity, CREATE_SEEN) == VERBS_LOADED)
		ledger->silent--;
}

/* The parent answers for having loaded libibverbs. */
static void after_fork_in_child(void)
{
	if (activity == VERBS_LOADED)
		activity = CREATE_SEEN;
}

static void start(void)
{
	static const struct ah_provider provider = { provider_create, provider_destroy };
	const char *text = secure_getenv(AH_SETTINGS_VARIABLE);

	if (!text || !ah_settings_parse(text, &settings) ||
	    !tracker_start(ah_age_from_ms(settings.max_age_ms)) ||
	    pthread_atfork(NULL, NULL, after_fork_in_child))
		return;
	ledger = ledger_attach(&settings);
	if (!ledger)
		return;
	ledger->programs++;
	if (settings.mode != AH_COUNT)
		cache = ah_cache_new(&provider, ah_age_from_ms(settings.max_age_ms));
}

/* Another library's constructor may call verbs before ours has run. */
static bool started(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	pthread_once(&once, start);
	errno = saved_errno;
	return ledger;
}

/* At the start for a program that links libibverbs, and at the end for one that opens it. */
static __attribute__((constructor, destructor)) void look_for_verbs(void)
{
	if (started())
		note_verbs_loaded();
}

static bool may_share(const struct device *device)
{
	return cache && device && (!device->spreads_paths || settings.mode == AH_SHARE_ALL);
}

static struct ibv_ah *get_or_create(struct call *call, struct ibv_pd *pd, struct ibv_ah_attr *attr,
				    struct handle_info *info)
{
	struct ibv_ah *ah = NULL;

	info->from_cache =
		info->from_cache && !ah_cache_get(cache, pd, attr, info->when, call, &ah);
	/* Not to be shared, or the cache is out of memory. */
	if (!ah && !call->reached_provider)
		provider_create(call, pd, attr, &ah);
	return ah;
}

/*
 * A create is `indirect` if libibverbs itself made the call, for a program that reached it past us.
 * That program's destroy will pass us by too, so the handle is neither shared nor followed.
 */
static struct ibv_ah *create(struct ibv_pd *pd, struct ibv_ah_attr *attr, const void *caller)
{
	struct call call = { .errno_value = errno };
	bool indirect = inside_verbs(caller);
	struct handle_info info = {
		.device = tracker_device(pd->context),
		.context = pd->context,
		.key = ah_key_of(pd, attr),
		.when = ah_now(),
	};
	struct ibv_ah *ah;

	note_create();
	call.device = info.device;
	info.from_cache = !indirect && may_share(call.device);
	count(&call, AH_CREATES, 1);
	if (indirect)
		count(&call, AH_INDIRECT, 1);
	ah = get_or_create(&call, pd, attr, &info);
	if (!ah && call.device) {
		count(&call, AH_FAILURES, 1);
		ledger->errnos[(unsigned int)call.error < AH_LEDGER_ERRNOS ? call.error : 0]++;
	} else if (call.device && !indirect) {
		info.took = call.took;
		tracker_add(ah, &info);
	}
	errno = call.errno_value;
	return ah;
}

EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	return started() ? create(pd, attr, __builtin_return_address(0)) : real_create_ah(pd, attr);
}

/* The real one is just these two steps, but its create would count as indirect. */
EXPORT struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *wc,
					    struct ibv_grh *grh, uint8_t port_num)
{
	struct ibv_ah_attr attr;

	if (real_init_ah_from_wc(pd->context, port_num, wc, grh, &attr))
		return NULL;
	return started() ? create(pd, &attr, __builtin_return_address(0)) :
			   real_create_ah(pd, &attr);
}

EXPORT int ibv_destroy_ah(struct ibv_ah *ah)
{
	struct call call = { .errno_value = errno };
	struct handle_info info;

	if (!started())
		return real_destroy_ah(ah);
	if (tracker_remove(ah, &info))
		call.device = info.device;
	if (!cache || ah_cache_put(cache, ah, &call) == AH_NOT_CACHED)
		provider_destroy(&call, ah);
	if (call.result && call.device)
		tracker_restore(ah, &info);
	errno = call.errno_value;
	return call.result;
}

/* Comes before the real call, after which another thread may be given the same address. */
static void stop_sharing(const void *pd_or_context)
{
	int saved_errno = errno;

	if (started() && cache)
		ah_cache_retire_all(cache, pd_or_context);
	errno = saved_errno;
}

static void stop_counting(const void *pd_or_context)
{
	int saved_errno = errno;

	if (started())
		tracker_remove_all(pd_or_context);
	errno = saved_errno;
}

EXPORT int ibv_dealloc_pd(struct ibv_pd *pd)
{
	int result;

	stop_sharing(pd);
	result = real_dealloc_pd(pd);
	if (!result)
		stop_counting(pd);
	return result;
}

EXPORT void ibv_unimport_pd(struct ibv_pd *pd)
{
	stop_sharing(pd);
	stop_counting(pd);
	real_unimport_pd(pd);
}

EXPORT int ibv_close_device(struct ibv_context *context)
{
	stop_sharing(context);
	stop_counting(context);
	return real_close_device(context);
}
