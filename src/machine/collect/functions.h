/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finding the function that a sysfs device belongs to. */
#pragma once

#include "machine/collect/collector.h"

/*
 * The function nearest above the device that the class link at `path` stands for, or NULL. It is
 * added if it is new.
 */
struct function *function_above(struct collector *collector, const char *path);
struct function *collect_subfunction(struct collector *collector, const struct function *parent,
				     const char *name);
/* Auxiliary devices are called module.name.id. */
bool is_aux_name(const char *name);
bool is_rdma_aux_name(const char *name);
bool is_subfunction_name(const char *name);
