/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "machine/collect/collector.h"

/* Adds the range of the public figures, if the function is an X722 or an E810 with irdma bound. */
void irdma_estimate(struct collector *collector, struct function *function);
