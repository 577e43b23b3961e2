/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Field access for firmware messages. The layouts come from the kernel's mlx5_ifc.h at build time.
 */
#pragma once

/* All that the header takes from the rest of the kernel, besides BIT and BIT_ULL. */
typedef uint8_t u8;
#define DECLARE_FLEX_ARRAY(type, name) type name[0]
#include "mlx5_ifc.h"

/* That header spends one array element on each bit, so offsetof and sizeof count bits. */
#define IFC(type) struct mlx5_ifc_##type##_bits
#define BIT_AT(type, field) offsetof(IFC(type), field)
#define BITS_IN(type, field) sizeof(((IFC(type) *)0)->field)
#define BYTES(type) (sizeof(IFC(type)) / 8)

#define AT(type, p, field) ((p) + BIT_AT(type, field) / 8)
#define GET(type, p, field) bits_get(p, BIT_AT(type, field), BITS_IN(type, field))
#define SET(type, p, field, value) bits_set(p, BIT_AT(type, field), BITS_IN(type, field), value)
#define OP(name) MLX5_CMD_OP_##name

/* Bit 0 is the top bit of byte 0. */
static inline uint64_t bits_get(const uint8_t *p, size_t at, size_t count)
{
	uint64_t value = 0;

	for (size_t i = at; i < at + count; i++)
		value = value << 1 | (p[i / 8] >> (7 - i % 8) & 1);
	return value;
}

static inline void bits_set(uint8_t *p, size_t at, size_t count, uint64_t value)
{
	for (size_t i = at + count; i-- > at; value >>= 1)
		p[i / 8] = deposit32(p[i / 8], 7 - i % 8, 1, value);
}
