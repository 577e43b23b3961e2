// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Lookups take no lock and no pthread_once(): they need the loader's lock, which a thread that
 * calls verbs from a constructor holds already. Racing threads just find the same answer.
 */
#include "libah/preload/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

/* Only the start of the name: Python wheels carry copies such as libibverbs-1a2b3c4d.so.1. */
#define NAME "libibverbs"

struct loaded {
	const char *path;
	uintptr_t code_start, code_end;
};

static int match_verbs(struct dl_phdr_info *object, size_t size, void *context)
{
	struct loaded *verbs = context;

	if (strncmp(basename(object->dlpi_name), NAME, strlen(NAME)) != 0)
		return 0;
	verbs->path = object->dlpi_name;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
			verbs->code_start = object->dlpi_addr + segment->p_vaddr;
			verbs->code_end = verbs->code_start + segment->p_memsz;
		}
	}
	return 1;
}

static struct loaded find_verbs(void)
{
	struct loaded verbs = { 0 };

	dl_iterate_phdr(match_verbs, &verbs);
	return verbs;
}

bool verbs_loaded(void)
{
	return find_verbs().path;
}

/* The handle is never closed, so that the addresses found through it stay good. */
static void *pin_verbs(void)
{
	const char *path = find_verbs().path;

	return path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

bool inside_verbs(const void *code)
{
	static _Atomic uintptr_t start, end;

	if (!end && pin_verbs()) {
		struct loaded verbs = find_verbs();

		start = verbs.code_start;
		end = verbs.code_end;
	}
	return (uintptr_t)code < end && (uintptr_t)code >= start;
}

static void *look_up(const char *name, const char *version)
{
	int saved_errno = errno;
	void *function = dlvsym(RTLD_NEXT, name, version);

	if (!function) {
		/* It was loaded with RTLD_LOCAL. */
		void *verbs = pin_verbs();

		function = verbs ? dlvsym(verbs, name, version) : NULL;
		dlerror();
	}
	errno = function ? saved_errno : ENOSYS;
	return function;
}

#define REAL(name) REAL_OF_VERSION(name, "IBVERBS_1.1")
#define REAL_OF_VERSION(name, version)                   \
	({                                               \
		static void *_Atomic found;              \
		if (!found)                              \
			found = look_up(#name, version); \
		(__typeof__(name) *)(void *)found;       \
	})

struct ibv_ah *real_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	__auto_type call = REAL(ibv_create_ah);

	return call ? call(pd, attr) : NULL;
}

int real_destroy_ah(struct ibv_ah *ah)
{
	__auto_type call = REAL(ibv_destroy_ah);

	return call ? call(ah) : ENOSYS;
}

int real_init_ah_from_wc(struct ibv_context *context, uint8_t port, struct ibv_wc *wc,
			 struct ibv_grh *grh, struct ibv_ah_attr *attr)
{
	__auto_type call = REAL(ibv_init_ah_from_wc);

	return call ? call(context, port, wc, grh, attr) : -1;
}

int real_dealloc_pd(struct ibv_pd *pd)
{
	__auto_type call = REAL(ibv_dealloc_pd);

	return call ? call(pd) : ENOSYS;
}

void real_unimport_pd(struct ibv_pd *pd)
{
	__auto_type call = REAL_OF_VERSION(ibv_unimport_pd, "IBVERBS_1.10");

	if (call)
		call(pd);
}

int real_close_device(struct ibv_context *context)
{
	__auto_type call = REAL(ibv_close_device);

	return call ? call(context) : -1;
}

int real_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	__auto_type call = REAL(ibv_query_device);

	return call ? call(context, attr) : ENOSYS;
}
