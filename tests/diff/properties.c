// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Random fleets, whose right groups are known from how they were made. */
#include <inttypes.h>

#include "../unit.h"
#include "common/json.h"
#include "diff/fleet.h"

enum {
	ROUNDS = 150,
	MOST_HOSTS = 30,
	MOST_FUNCTIONS = 3,
};

struct made_host {
	uint64_t kernel, functions, size_class[MOST_FUNCTIONS]; /* these decide its group */
	uint64_t slot, jitter, has_job;
};

static uint64_t seldom(uint64_t *seed, uint64_t choices)
{
	return random_below(seed, 5) ? 0 : random_below(seed, choices);
}

static struct made_host make_host(uint64_t *seed)
{
	struct made_host host = { 0 };

	host.kernel = seldom(seed, 3);
	host.functions = MOST_FUNCTIONS - seldom(seed, MOST_FUNCTIONS + 1);
	for (size_t i = 0; i < host.functions; i++)
		host.size_class[i] = seldom(seed, 3);
	host.slot = random_below(seed, 3);
	host.jitter = random_below(seed, 4 * MIB);
	host.has_job = random_below(seed, 2);
	return host;
}

static uint64_t bytes_of(const struct made_host *host, size_t function)
{
	return (100 * MIB << host->size_class[function]) + host->jitter;
}

static bool made_alike(const struct made_host *a, const struct made_host *b)
{
	return !memcmp(a, b, offsetof(struct made_host, slot));
}

static void write_report(const struct made_host *host, struct buffer *text)
{
	buffer_printf(text,
		      "{'schema':1,'kind':'report','host':{'kernel':'6.%" PRIu64 "'},'functions':[",
		      host->kernel);
	for (size_t i = 0; i < host->functions; i++)
		buffer_printf(text,
			      "%s{'pci':'0000:0%" PRIu64 ":00.%zu','use':{'rdma':'%s'},"
			      "'memory':{'method':'counter','bytes':%" PRIu64 "}}",
			      i ? "," : "", host->slot, i, host->has_job ? "busy" : "idle",
			      bytes_of(host, i));
	buffer_puts(text, "],'totals':{'idle':{},'unused_rdma':{}}}");
	for (char *quote = text->data; (quote = strchr(quote, '\''));)
		*quote = '"';
}

static void add_host(struct fleet *fleet, const struct made_host *host)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_JSON struct json_object *document = NULL;
	struct error error;

	write_report(host, &text);
	assert_int_equal(document_parse(&text, &document, &error), 0);
	assert_int_equal(fleet_add_report(fleet, "made", document, &error), 0);
}

static void check_fleet(const struct fleet *fleet, const struct made_host *made)
{
	size_t odd = 0, largest = fleet->groups.items[0]->hosts.count;
	uint64_t bytes = 0;

	for (size_t i = 0; i < fleet->hosts.count; i++) {
		const struct group *group = fleet->hosts.items[i]->group;
		size_t alike = 0;

		for (size_t j = 0; j < fleet->hosts.count; j++) {
			assert_int_equal(group == fleet->hosts.items[j]->group,
					 made_alike(&made[i], &made[j]));
			alike += made_alike(&made[i], &made[j]);
		}
		assert_true(alike <= largest);
		odd += alike < largest && (alike == 1 || 4 * alike <= largest);
		assert_int_equal(group->differences.count > 0, group->index > 0);
		for (size_t function = 0; function < made[i].functions; function++)
			bytes += bytes_of(&made[i], function);
	}
	assert_int_equal(fleet->outliers.count, odd);
	assert_int_equal(fleet->totals.known_bytes, bytes);
}

static void groups_are_those_that_were_made(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		AUTO_FLEET struct fleet fleet = { .tolerance_percent = 5 };
		size_t count = 1 + random_below(&seed, MOST_HOSTS);
		struct made_host made[MOST_HOSTS] = { 0 };

		for (size_t i = 0; i < count; i++) {
			made[i] = make_host(&seed);
			add_host(&fleet, &made[i]);
		}
		fleet_compare(&fleet);
		check_fleet(&fleet, made);
	}
}

static size_t count_differences(const struct made_host *a, const struct made_host *b)
{
	AUTO_FLEET struct fleet fleet = { .tolerance_percent = 5, .is_pair = true };

	add_host(&fleet, a);
	add_host(&fleet, b);
	fleet_compare(&fleet);
	return fleet.outliers.count ? fleet.outliers.items[0].differences.count : 0;
}

static void a_pair_differs_as_much_either_way(void **state)
{
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		struct made_host a = make_host(&seed), b = make_host(&seed);

		assert_int_equal(count_differences(&a, &a), 0);
		assert_int_equal(count_differences(&a, &b), count_differences(&b, &a));
		assert_true(made_alike(&a, &b) || count_differences(&a, &b));
	}
}

static void no_cut_report_is_taken_for_whole(void **state)
{
	AUTO_BUFFER struct buffer whole = { 0 };

	write_report(&(struct made_host){ .functions = 2 }, &whole);
	for (size_t size = 0; size < whole.size; size++) {
		AUTO_BUFFER struct buffer cut = { 0 };
		struct json_object *document;
		struct error error;

		buffer_append(&cut, whole.data, size);
		assert_true(document_parse(&cut, &document, &error) < 0);
		assert_string_equal(error.text,
				    size ? "the JSON is cut short" : "the file is empty");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_are_those_that_were_made),
		cmocka_unit_test(a_pair_differs_as_much_either_way),
		cmocka_unit_test(no_cut_report_is_taken_for_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
