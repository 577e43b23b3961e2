// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/traced/traced.h"

#include "bpf/available.h"

int trace_failures(const struct watched *watched, struct failures *failures, struct error *error)
{
	return bpf_check_available(error);
}
