// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/columns.h"

#include <errno.h>

#include "base/cleanup.h"
#include "base/text.h"

int columns_choose(const char *list, bool (*find)(const char *name, size_t *index), size_t *columns,
		   size_t *count, struct error *error)
{
	AUTO_FREE char *names = xstrdup(list + (*list == '+'));
	char *rest = names;

	if (*list != '+')
		*count = 0;
	for (char *name; (name = strsep(&rest, ","));) {
		size_t index;

		name = trim(name);
		if (!find(name, &index))
			return error_set(error, -EINVAL, "unknown column '%s'", name);
		if (*count == MOST_COLUMNS)
			return error_set(error, -E2BIG, "more than %d columns", MOST_COLUMNS);
		columns[(*count)++] = index;
	}
	return 0;
}
