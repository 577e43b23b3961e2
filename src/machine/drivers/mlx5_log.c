// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Firmware's refusals in a sosreport, which has the kernel's log and seldom debugfs. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/units.h"
#include "machine/drivers/mlx5.h"

enum {
	MOST_SHOWN = 8,
};

void mlx5_find_logged_refusals(struct machine *machine, const struct function *function)
{
	const struct mlx5_data *data = function->driver_data;
	AUTO_BUFFER struct buffer commands = { 0 };
	size_t kinds = 0;

	array_for_each(refusal, &function->logged_refusals) {
		if (!mlx5_asks_for_a_resource(refusal->command) ||
		    (refusal->status != STATUS_LIMITS_EXCEEDED &&
		     refusal->status != STATUS_NO_RESOURCES) ||
		    kinds++ >= MOST_SHOWN)
			continue;
		buffer_join(&commands, ", ",
			    "%s %" PRIu64 " time%s (status 0x%" PRIx64 ", syndrome 0x%" PRIx64 ")",
			    refusal->command, refusal->count, plural(refusal->count),
			    refusal->status, refusal->syndrome);
	}
	/* The counts in debugfs are the better ones: the log is rate-limited. */
	if (!kinds || data->failed_commands.count)
		return;
	add_finding(machine, function, "firmware-refusing-commands", SEVERITY_WARNING,
		    "By the kernel's log, firmware has refused %s%s.", commands.data,
		    kinds > MOST_SHOWN ? ", and more" : "")
		->fix =
		"A job may have hit a device limit. The syndrome tells the vendor which. The log leaves out repeats and most commands of user programs: run rdmacost on the host for the counts.";
}
