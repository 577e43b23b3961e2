// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <libgen.h>

#include "common/command.h"
#include "config.h"

char *helper_path(const char *build_folder, const char *name)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	const char *folders[] = { PARTS_FROM_BINDIR, build_folder };
	const char *home;

	if (!self)
		return NULL;
	home = dirname(self);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO_FREE char *candidate = xasprintf("%s/%s/%s", home, folders[i], name);
		char *path = realpath(candidate, NULL);

		if (path)
			return path;
	}
	return NULL;
}
