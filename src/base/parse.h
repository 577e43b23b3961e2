/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Strict numbers: the whole text must be the number, with no space or stray sign.
 * -EINVAL if it is not one (NULL is not), -ERANGE if it does not fit. The result is then untouched.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

int parse_u64(const char *text, uint64_t *value);
int parse_i64(const char *text, int64_t *value);
/* With or without 0x, in either case. */
int parse_hex(const char *text, uint64_t *value);
/* A finite decimal that is not negative, such as 0.5. */
int parse_decimal(const char *text, double *value);
/* 4096, 64K, 1.5M or 2GiB, in either case. The suffixes are powers of 1024. */
int parse_size(const char *text, uint64_t *bytes);

/* As the kernel spells it: 0000:01:00.0. */
bool is_pci_address(const char *text);
