// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/recording.h"

struct recording *recording_redact(const struct recording *recording)
{
	abort();
}
