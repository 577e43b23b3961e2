/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "host/host.h"

/* For host_open_live(). */
host_query_fn query_driver_tables;
