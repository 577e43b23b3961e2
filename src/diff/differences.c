// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What sets one host apart from another. Equal texts share one address: see fleet.texts. */
#include <sys/param.h>

#include "base/text.h"
#include "base/words.h"
#include "diff/fleet.h"

struct comparison {
	const struct fleet *fleet;
	struct arena *arena;
	struct differences found;
};

bool bytes_alike(const struct fleet *fleet, uint64_t a, uint64_t b)
{
	return (double)(MAX(a, b) - MIN(a, b)) * 100 <=
	       (double)MIN(a, b) * fleet->tolerance_percent;
}

static bool traits_differ(const struct fleet *fleet, const struct trait *a, const struct trait *b)
{
	if (a->kind == TRAIT_PASSING && !fleet->is_pair)
		return false;
	if ((a->kind == TRAIT_IF_KNOWN || a->kind == TRAIT_COUNT) &&
	    (!a->text || !b->text || b->is_assumed || (a->is_assumed && fleet->is_pair)))
		return false;
	if (a->kind == TRAIT_COUNT)
		return fleet->is_pair ? !bytes_alike(fleet, a->count, b->count) :
					!a->towers_over != !b->towers_over;
	return a->text != b->text || !bytes_alike(fleet, a->bytes.value, b->bytes.value);
}

static void add_difference(struct comparison *comparison, const char *function,
			   struct trait expected, struct trait actual)
{
	*array_push(comparison->arena, &comparison->found) =
		(struct difference){ function, expected, actual };
}

static void note_lone_words(struct comparison *comparison, const char *function,
			    const struct trait *set, const struct trait *other, bool is_expected)
{
	char *words = arena_strdup(comparison->arena, set->text);
	char *others = arena_strdup(comparison->arena, other->text);
	struct trait none = { set->field, set->kind, "none" }, one = none;
	CLEANUP(map_release) struct map shared = { 0 };

	map_put(&shared, none.text, &shared);
	for (const char *word; (word = next_word(&others));)
		map_put(&shared, word, &shared);
	while ((one.text = next_word(&words)))
		if (!map_get(&shared, one.text))
			add_difference(comparison, function, is_expected ? one : none,
				       is_expected ? none : one);
}

static void compare_subjects(struct comparison *comparison, const struct subject *expected,
			     const struct subject *actual)
{
	/* Parking takes the driver, the ports and the rest along: that is one difference. */
	bool parking_differs = expected->parked != actual->parked;

	for (size_t i = 0; i < actual->traits.count; i++) {
		const struct trait *a = &expected->traits.items[i], *b = &actual->traits.items[i];

		if (!traits_differ(comparison->fleet, a, b) ||
		    (parking_differs && !streq_any(b->field, "parked", "memory")))
			continue;
		if (b->is_set) {
			note_lone_words(comparison, actual->name, a, b, true);
			note_lone_words(comparison, actual->name, b, a, false);
		} else if (b->towers_over && !comparison->fleet->is_pair) {
			add_difference(comparison, actual->name,
				       (struct trait){ a->field, a->kind, b->towers_over }, *b);
		} else {
			add_difference(comparison, actual->name, *a, *b);
		}
	}
}

static void note_lone_function(struct comparison *comparison, const struct subject *function,
			       bool is_expected)
{
	struct trait absent = { "hardware", TRAIT_SETTING, "absent" };
	struct trait present = { "hardware", TRAIT_SETTING, function->hardware };

	add_difference(comparison, function->name, is_expected ? present : absent,
		       is_expected ? absent : present);
}

/* The expected functions that share a name or their hardware, in order. */
struct candidates {
	ARRAY(size_t) indexes;
	size_t next;
};

struct pairing {
	const struct fleet_host *expected, *actual;
	const struct subject **partners; /* of each actual function */
	bool *taken;			 /* of each expected function */
	struct arena arena;
};

static void pair_by(struct pairing *pairing, const char *(*key_of)(const struct subject *))
{
	const struct subject *expected = pairing->expected->functions.items;
	CLEANUP(map_release) struct map by_key = { 0 };

	for (size_t i = 0; i < pairing->expected->functions.count; i++) {
		struct candidates *candidates = map_get(&by_key, key_of(&expected[i]));

		if (!candidates) {
			candidates = arena_new(&pairing->arena, struct candidates);
			map_put(&by_key, key_of(&expected[i]), candidates);
		}
		if (!pairing->taken[i])
			*array_push(&pairing->arena, &candidates->indexes) = i;
	}
	for (size_t i = 0; i < pairing->actual->functions.count; i++) {
		struct candidates *candidates =
			map_get(&by_key, key_of(&pairing->actual->functions.items[i]));

		if (!pairing->partners[i] && candidates &&
		    candidates->next < candidates->indexes.count) {
			size_t index = candidates->indexes.items[candidates->next++];

			pairing->partners[i] = &expected[index];
			pairing->taken[index] = true;
		}
	}
}

static const char *name_of(const struct subject *function)
{
	return function->name;
}

static const char *hardware_of(const struct subject *function)
{
	return function->hardware;
}

static bool has_same_hardware(const struct fleet_host *a, const struct fleet_host *b)
{
	if (a->functions.count != b->functions.count)
		return false;
	for (size_t i = 0; i < a->functions.count; i++)
		if (a->functions.items[i].hardware != b->functions.items[i].hardware)
			return false;
	return true;
}

/* The same cards pair up in order, whatever their slots. Else an address says which is missing. */
static void pair_functions(struct pairing *pairing)
{
	pairing->partners = arena_alloc(&pairing->arena, (pairing->actual->functions.count + 1) *
								 sizeof(*pairing->partners));
	pairing->taken = arena_alloc(&pairing->arena, pairing->expected->functions.count + 1);
	if (!has_same_hardware(pairing->expected, pairing->actual))
		pair_by(pairing, name_of);
	pair_by(pairing, hardware_of);
}

struct differences host_differences(const struct fleet *fleet, struct arena *arena,
				    const struct fleet_host *expected,
				    const struct fleet_host *actual)
{
	struct comparison comparison = { fleet, arena };
	struct pairing pairing = { expected, actual };

	compare_subjects(&comparison, &expected->system, &actual->system);
	pair_functions(&pairing);
	for (size_t i = 0; i < actual->functions.count; i++) {
		if (pairing.partners[i])
			compare_subjects(&comparison, pairing.partners[i],
					 &actual->functions.items[i]);
		else
			note_lone_function(&comparison, &actual->functions.items[i], false);
	}
	for (size_t i = 0; i < expected->functions.count; i++)
		if (!pairing.taken[i])
			note_lone_function(&comparison, &expected->functions.items[i], true);
	arena_release(&pairing.arena);
	return comparison.found;
}
