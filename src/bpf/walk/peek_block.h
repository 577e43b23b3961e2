/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Blocks are aligned, so none reaches into a page that holds no part of what is wanted. */
#define PEEK_BLOCK 256
