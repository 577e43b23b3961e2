// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * `load-locally OBJECT [ARGUMENT...]`: runs the main() of an object that is loaded with RTLD_LOCAL,
 * and libibverbs with it, as Python loads an extension and Open MPI a component.
 */
#include <dlfcn.h>

#include "check.h"

int main(int argc, char **argv)
{
	int (*its_main)(int argc, char **argv);
	void *object;

	CHECK(argc > 1 && !dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD));
	object = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	CHECK(object && !dlsym(RTLD_DEFAULT, "ibv_alloc_pd"));
	its_main = dlsym(object, "main");
	CHECK(its_main);
	return its_main(argc - 1, argv + 1);
}
