/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Access Control Services: whether a PCIe port sends traffic between peers up to the CPU. */
#pragma once

#include <stddef.h>

#include "machine/model/fact.h"

/* From a port's configuration space. Unknown if that is cut short, as it is without root. */
enum truth acs_redirects(const unsigned char *config, size_t size);
