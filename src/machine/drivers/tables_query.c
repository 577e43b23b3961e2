// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * "driver-tables/all": a line for each RDMA device whose driver id has a walker.
 *   tables  device= walker= bytes= slack= qps=
 *   failed  device= walker= reason=    no walker if the driver id could not be read
 *   failed  reason=                    the only line, if no device could be looked at
 */
#include <errno.h>

#include "base/record.h"
#include "base/units.h"
#include "bpf/available.h"
#include "config.h"
#include "machine/drivers/tables_query.h"
#include "machine/drivers/weigh.h"

static void record_failure(struct buffer *out, const char *device, const char *walker,
			   const struct error *error)
{
	record_begin(out, "failed");
	record_text(out, "device", device);
	record_text(out, "walker", walker);
	record_text(out, "reason", error->text);
	record_end(out);
}

#if HAVE_BPF
static void record_device(struct kernel *kernel, const char *device, struct buffer *out)
{
	uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	const struct nic_driver *nic;
	struct weight weight;
	struct error error;
	int err = kernel_weigh(kernel, device, page_size, &nic, &weight, &error);

	if (err == -EOPNOTSUPP && !nic)
		return;
	if (!err && weight.bytes / page_size > (uint64_t)sysconf(_SC_PHYS_PAGES))
		err = error_set(&error, -ERANGE, "they add up to %s, more than the machine has",
				format_bytes(weight.bytes).text);
	if (err) {
		record_failure(out, device, nic ? nic->family : NULL, &error);
		return;
	}
	record_begin(out, "tables");
	record_text(out, "device", device);
	record_text(out, "walker", nic->family);
	record_number(out, "bytes", weight.bytes);
	record_number(out, "slack", weight.slack_bytes);
	if (weight.granted_qps)
		record_number(out, "qps", weight.granted_qps);
	record_end(out);
}

int query_driver_tables(const char *argument, struct buffer *out)
{
	AUTO_CLOSEDIR DIR *devices = opendir("/sys/class/infiniband");
	AUTO_KERNEL struct kernel *kernel = NULL;
	struct error error;

	if (!devices)
		return -errno;
	if (kernel_open(&kernel, &error)) {
		record_failure(out, NULL, NULL, &error);
		return 0;
	}
	for (const struct dirent *entry; (entry = readdir(devices));)
		if (entry->d_name[0] != '.')
			record_device(kernel, entry->d_name, out);
	return 0;
}
#else
int query_driver_tables(const char *argument, struct buffer *out)
{
	struct error error;

	bpf_check_available(&error);
	record_failure(out, NULL, NULL, &error);
	return 0;
}
#endif
