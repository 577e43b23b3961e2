/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Allocations that fail on demand, in code that is linked with --wrap. */
#pragma once

/* After `allowed` more allocations, the next `refused` fail. */
void make_memory_scarce(long allowed, long refused);
/* Ends the scarcity, and returns how many failed. */
long make_memory_plentiful(void);
