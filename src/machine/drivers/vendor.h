/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All that a vendor's files need. */
#pragma once

#include "base/text.h"
#include "base/words.h"
#include "machine/assess/assess.h"
#include "machine/collect/collector.h"
#include "machine/drivers/drivers.h"
