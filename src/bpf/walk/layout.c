// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/walk/layout.h"

#include <bpf/btf.h>
#include <errno.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/text.h"

static bool find_constant(const struct btf *btf, const struct btf_type *type, const char *name,
			  struct field *field)
{
	for (int i = 0; i < btf_vlen(type); i++) {
		if (streq(btf__name_by_offset(btf, btf_enum(type)[i].name_off), name)) {
			field->constant = (uint32_t)btf_enum(type)[i].val;
			return true;
		}
	}
	return false;
}

struct place {
	uint32_t type_id, bit_offset, bits;
};

/* Without typedefs and qualifiers. */
static const struct btf_type *plain_type(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = btf__type_by_id(btf, type->type);
	return type;
}

/* Moves `place` to its member of that name, which may be inside an anonymous struct or union. */
static bool enter_member(const struct btf *btf, struct place *place, const char *name)
{
	const struct btf_type *type = plain_type(btf, place->type_id);

	for (int i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *own = btf__name_by_offset(btf, member->name_off);
		struct place inner = { member->type,
				       place->bit_offset + btf_member_bit_offset(type, i),
				       btf_member_bitfield_size(type, i) };

		if (own && (*own ? streq(own, name) : enter_member(btf, &inner, name))) {
			*place = inner;
			return true;
		}
	}
	return false;
}

static bool has_kind(const struct btf_type *type, enum field_kind kind)
{
	switch (kind) {
	case FIELD_NUMBER:
		return (btf_is_int(type) || btf_is_any_enum(type)) && type->size <= 8;
	case FIELD_POINTER:
		return btf_is_ptr(type);
	case FIELD_STRUCT:
		return btf_is_composite(type);
	case FIELD_ARRAY:
		return btf_is_array(type);
	default:
		return false;
	}
}

static bool resolve(const struct btf *btf, uint32_t type_id, const struct path *path,
		    struct field *field)
{
	const struct btf_type *type = btf__type_by_id(btf, type_id);
	struct place place = { .type_id = type_id };
	char members[128], *rest = members;
	int64_t size;

	if (path->kind == FIELD_CONSTANT)
		return find_constant(btf, type, path->members, field);
	field->owner_size = type->size;
	snprintf(members, sizeof(members), "%s", path->members);
	while (rest && *rest)
		if (!enter_member(btf, &place, strsep(&rest, ".")))
			return false;
	type = plain_type(btf, place.type_id);
	if (!type || !has_kind(type, path->kind))
		return false;
	if (btf_is_array(type)) {
		field->count = btf_array(type)->nelems;
		place.type_id = btf_array(type)->type;
	}
	size = btf__resolve_size(btf, place.type_id);
	field->size = (uint32_t)size;
	field->offset = place.bit_offset / 8;
	field->first_bit = place.bit_offset % 8;
	field->bits = place.bits;
	return size > 0 && field->first_bit + field->bits <= 64;
}

static bool starts_type(const struct path *paths, size_t index)
{
	return !index || !streq(paths[index].type, paths[index - 1].type);
}

static bool is_type_of(const struct btf *btf, uint32_t id, int kind, const char *name,
		       const struct path *path)
{
	return name[0] == path->type[0] && streq(name, path->type) &&
	       kind == (path->kind == FIELD_CONSTANT ? BTF_KIND_ENUM : BTF_KIND_STRUCT) &&
	       (!path->beside || enter_member(btf, &(struct place){ id }, path->beside));
}

/*
 * Fills in `ids` for the `count` paths that `wanted` lists, in one pass: the kernel has over
 * 100,000 types. A module's own come first.
 */
static void find_types(const struct btf *btf, const struct path *paths, size_t *wanted,
		       size_t count, uint32_t *ids)
{
	const struct btf *base = btf__base_btf(btf);
	uint32_t end = btf__type_cnt(btf);

	for (uint32_t id = base ? btf__type_cnt(base) : 1; count && id < end; id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name;

		if (!btf_is_struct(type) && !btf_is_enum(type))
			continue;
		name = btf__name_by_offset(btf, type->name_off) ?: "";
		for (size_t i = count; i--;) {
			if (is_type_of(btf, id, btf_kind(type), name, &paths[wanted[i]])) {
				ids[wanted[i]] = id;
				wanted[i] = wanted[--count];
			}
		}
	}
	if (base)
		find_types(base, paths, wanted, count, ids);
}

int layout_resolve(const struct btf *btf, const struct path *paths, size_t count,
		   struct field *fields, struct error *error)
{
	AUTO_FREE uint32_t *ids = xcalloc(count, sizeof(*ids));
	AUTO_FREE size_t *wanted = xcalloc(count, sizeof(*wanted));
	size_t wanted_count = 0;
	uint32_t type_id = 0;

	for (size_t i = 0; i < count; i++)
		if (starts_type(paths, i))
			wanted[wanted_count++] = i;
	find_types(btf, paths, wanted, wanted_count, ids);
	for (size_t i = 0; i < count; i++) {
		const struct path *path = &paths[i];

		if (starts_type(paths, i))
			type_id = ids[i];
		fields[i] = (struct field){ .path = path };
		if (type_id && resolve(btf, type_id, path, &fields[i]))
			continue;
		if (!path->optional)
			return error_set(error, -ENOENT, "this kernel's BTF lacks %s%s%s",
					 path->type, *path->members ? "." : "", path->members);
		fields[i] = (struct field){ 0 };
	}
	return 0;
}
