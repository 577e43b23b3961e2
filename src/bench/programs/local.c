// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* rdmacost-bench: the benchmark on one machine. */
#include "bench/pool.h"
#include "bench/programs/channel.h"
#include "bench/programs/verbs.h"

static int run_once(int channel, const struct bench_result *orders, struct stage stage,
		    struct error *error)
{
	size_t devices = orders->devices.count;
	AUTO_FREE struct bench_tally *tallies = xcalloc(BENCH_STEPS * devices, sizeof(*tallies));
	struct buffer lines = { 0 };
	int err = pool_run(orders, verbs_workload(orders->plan.object), stage,
			   (struct observer){ channel_send_progress, &channel }, tallies, error);

	if (err)
		return err;
	for (size_t i = 0; i < BENCH_STEPS * devices; i++) {
		stage.step = i / devices;
		wire_put_tally(&lines, stage, orders->devices.items[i % devices], &tallies[i]);
	}
	channel_send(channel, &lines);
	return 0;
}

int main(int argc, char **argv)
{
	int channel = channel_open(argc, argv), err;
	AUTO_BUFFER struct buffer lines = { 0 }, text = { 0 };
	AUTO_BENCH_RESULT struct bench_result orders = { 0 };
	const struct bench_plan *plan = &orders.plan;
	struct error error = { "rdmacost and rdmacost-bench do not understand each other" };

	verbs_list_devices(&lines);
	channel_ask(channel, &lines, (struct role){ .leads = true, .reports = true }, &text);
	if (!text.size)
		return EXIT_SUCCESS;
	buffer_puts(&lines, text.data);
	channel_send(channel, &lines);

	err = wire_get_orders(text.data, &orders);
	/* Each run goes through the whole sweep, so that drift falls on all its points alike. */
	for (uint64_t i = 0; !err && i < plan->runs * plan->region_count; i++)
		err = run_once(channel, &orders,
			       (struct stage){ i % plan->region_count, i / plan->region_count },
			       &error);
	if (err)
		channel_send_error(channel, error.text);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
