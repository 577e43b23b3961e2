// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Failures for want of memory, or of the right to pin it. */
#include <errno.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/units.h"
#include "why/memlock_origin.h"
#include "why/traced/rules.h"

static bool exceeds_memlock(const struct failed_call *call)
{
	const struct verb_evidence *evidence = &call->seen->evidence;

	return !evidence->memlock.soft ||
	       evidence->memlock.pinned_pages > evidence->memlock.soft / call->page_size;
}

/*
 * ib_umem_get() asks for the capability only beyond the limit, though another thread may have
 * lowered the count since. Some drivers that pin by themselves always ask.
 */
static bool fits_memlock(const struct failed_call *call)
{
	if (!call->seen->evidence.memlock.soft)
		return failed_at(call, SEEN_MEMLOCK, EPERM) ||
		       failed_at(call, SEEN_MEMLOCK, ENOMEM);
	return failed_at(call, SEEN_MEMLOCK, ENOMEM) &&
	       (exceeds_memlock(call) || saw(call, SEEN_BUFFER));
}

/* Whole pages, as the kernel counts. 0 if it is not known. */
static uint64_t bytes_to_pin(const struct failed_call *call)
{
	const struct verb_failure *seen = call->seen;
	uint64_t address =
		saw(call, SEEN_BUFFER) ? seen->evidence.buffer.address : seen->request.address;
	uint64_t bytes = saw(call, SEEN_BUFFER) ? seen->evidence.buffer.bytes : seen->request.bytes;

	return bytes ? roundup(address % call->page_size + bytes, call->page_size) : 0;
}

/* One that has ended but is not yet reaped has no mappings. */
static uint64_t nearest_living(const struct failed_call *call)
{
	for (int i = -1; i < VERBS_ANCESTORS; i++) {
		uint32_t pid = i < 0 ? call->seen->call.pid : call->seen->ancestors[i];
		AUTO_FREE char *sizes = NULL;

		if (!host_read(call->host, &sizes, "/proc/%" PRIu32 "/statm", pid) && *sizes != '0')
			return pid;
	}
	return 0;
}

/* A program that fails soon ends, maybe while its ancestors are being followed. */
static struct memlock_origin find_origin(const struct failed_call *call)
{
	const char *cgroup = cgroup_path(call->arena, &call->seen->own_cgroup);
	struct memlock_origin origin;
	uint64_t pid;

	do {
		pid = nearest_living(call);
		origin = memlock_origin(call->arena, call->host, pid,
					call->seen->evidence.memlock.soft, cgroup);
	} while (pid != nearest_living(call));
	return origin;
}

static void explain_memlock(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	uint64_t soft = evidence->memlock.soft, hard = evidence->memlock.hard;
	uint64_t total = evidence->memlock.pinned_pages * call->page_size,
		 more = bytes_to_pin(call);
	struct memlock_origin origin = find_origin(call);
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_printf(&text, "memlock is %s", format_bytes(soft).text);
	if (!soft)
		buffer_puts(&text, ", so nothing may be pinned");
	else if (!exceeds_memlock(call))
		buffer_puts(&text, ", and another thread had the rest at that moment");
	else if (!more || more > total)
		buffer_printf(&text, ", and this would make %s pinned", format_bytes(total).text);
	else if (total - more > soft)
		buffer_printf(&text, ", %s pinned or being asked for by other threads",
			      format_bytes(total - more).text);
	else
		buffer_printf(&text, ", %s pinned", format_bytes(total - more).text);
	if (more && !call->seen->call.bytes)
		buffer_printf(&text, ", and its queue takes %s", format_bytes(more).text);
	buffer_printf(&text, ". The limit comes from %s.", origin.text);
	if (hard > soft)
		buffer_printf(&text, " It is a soft limit, which the process may raise to %s.",
			      hard == UINT64_MAX ? "unlimited" : format_bytes(hard).text);
	failure->text = arena_strdup(call->arena, text.data);
	failure->fix = origin.fix;
}

const struct rule rule_memlock = { CAUSE_MEMLOCK, fits_memlock, explain_memlock };

const char *judge_privilege(const struct failed_call *call)
{
	if (!saw(call, SEEN_PRIVILEGE) || !exceeds_memlock(call))
		return NULL;
	return arena_printf(
		call->arena,
		"Process %" PRIu32
		" (%s) pinned more than its memlock of %s, which only CAP_IPC_LOCK allowed. --user runs a command without it.",
		call->seen->call.pid, call->user.command ?: "unknown",
		format_bytes(call->seen->evidence.memlock.soft).text);
}

static bool fits_bad_address(const struct failed_call *call)
{
	uint32_t error = call->seen->evidence.pin.error;

	return failed_to_pin(call) && (error == EFAULT || error == EOPNOTSUPP);
}

struct obstacle {
	const char *what, *fix;
};

static struct obstacle obstacle_of_file(const struct failed_call *call)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	const struct verb_mapping *mapping = &evidence->pin.mapping;
	uint64_t page =
		mapping->first_page + (evidence->pin.address - mapping->start) / call->page_size;

	if (S_ISREG(mapping->file_mode) && page * call->page_size >= mapping->file_bytes)
		return (struct obstacle){
			"lies beyond the end of its file",
			"Make the file as long as the buffer before registering it."
		};
	if (mapping->file_system == TMPFS_MAGIC || mapping->file_system == HUGETLBFS_MAGIC)
		return (struct obstacle){
			"is shared or huge-page memory that could not be given a page",
			"See whether /dev/shm, or the pool of huge pages, has room for the whole buffer."
		};
	if (evidence->pin.error == EOPNOTSUPP)
		return (struct obstacle){
			"is of a file whose pages may not stay pinned, as with DAX",
			"Register it with on-demand paging."
		};
	if (mapping->flags & MAPPING_SHARED && evidence->pin.writes)
		return (struct obstacle){
			"is a shared, writable mapping of a file that is written back, which may not stay pinned",
			"Put the file on tmpfs or hugetlbfs, or register it for reading only."
		};
	return (struct obstacle){ "could not be read from its file" };
}

static struct obstacle find_obstacle(const struct failed_call *call)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	const struct verb_mapping *mapping = &evidence->pin.mapping;

	if (evidence->pin.lookup_error == ENOENT)
		return (struct obstacle){
			"is not mapped",
			"Check the buffer's address and length, and that it was not freed."
		};
	if (evidence->pin.lookup_error)
		return (struct obstacle){
			"could not be pinned. Another thread held the mappings, so what lies there is unknown"
		};
	if (mapping->flags & MAPPING_DEVICE)
		return (struct obstacle){
			"is a device's memory, which has no pages to pin",
			"Register it through dma-buf, if the device's driver exports one."
		};
	if (!(mapping->flags & (MAPPING_READ | MAPPING_WRITE)))
		return (struct obstacle){
			"is mapped with no access, as a guard page or a reservation is",
			"Check the buffer's length. A GPU's memory looks like this too: register that through dma-buf, or load the GPU's peer-memory module."
		};
	if (evidence->pin.writes && !(mapping->flags & MAPPING_WRITE))
		return (struct obstacle){
			"is read-only, and write access was asked for",
			"Leave the write flags out of the access, or map the buffer writable."
		};
	return mapping->file_system ? obstacle_of_file(call) :
				      (struct obstacle){ "could not be faulted in" };
}

static const char *describe_page(const struct failed_call *call, const char *what)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	const struct verb_mapping *mapping = &evidence->pin.mapping;
	uint64_t page = evidence->pin.address, buffer = call->seen->request.address;
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_printf(&text, "the page at 0x%" PRIx64, page);
	if (buffer && page > buffer)
		buffer_printf(&text, ", %s into the buffer,", format_bytes(page - buffer).text);
	buffer_printf(&text, " %s.", what);
	if (!evidence->pin.lookup_error)
		buffer_printf(&text, " The mapping is %" PRIx64 "-%" PRIx64 " %c%c%c, %s%.*s.",
			      (uint64_t)mapping->start, (uint64_t)mapping->end,
			      mapping->flags & MAPPING_READ ? 'r' : '-',
			      mapping->flags & MAPPING_WRITE ? 'w' : '-',
			      mapping->flags & MAPPING_SHARED ? 's' : 'p',
			      *mapping->file ? "of the file " : "anonymous", VERBS_NAME_SIZE,
			      mapping->file);
	return arena_strdup(call->arena, text.data);
}

static void explain_bad_address(const struct failed_call *call, struct failure *failure)
{
	struct obstacle obstacle = find_obstacle(call);

	failure->text = describe_page(call, obstacle.what);
	failure->fix = obstacle.fix;
}

static uint64_t variant_of_bad_address(const struct failed_call *call)
{
	return (uintptr_t)find_obstacle(call).what;
}

const struct rule rule_bad_address = { CAUSE_BAD_ADDRESS, fits_bad_address, explain_bad_address,
				       variant_of_bad_address };

static bool fits_gpu_memory(const struct failed_call *call)
{
	const struct verb_mapping *mapping = &call->seen->evidence.pin.mapping;

	return fits_bad_address(call) && S_ISCHR(mapping->file_mode) &&
	       (starts_with(mapping->file, "nvidia") || starts_with(mapping->file, "renderD") ||
		streq(mapping->file, "kfd"));
}

static void explain_gpu_memory(const struct failed_call *call, struct failure *failure)
{
	failure->text = describe_page(call, "belongs to a GPU, and no peer-memory module took it");
}

const struct rule rule_gpu_memory = { CAUSE_GPU_MEMORY, fits_gpu_memory, explain_gpu_memory };

/* A process that the kernel kills for memory sees an interruption. */
static bool ran_out_of_memory(const struct failed_call *call, unsigned int evidence)
{
	return failed_at(call, evidence, ENOMEM) || failed_at(call, evidence, EINTR);
}

static bool fits_memory_cgroup(const struct failed_call *call)
{
	return ran_out_of_memory(call, SEEN_MEMORY_CGROUP);
}

static void explain_memory_cgroup(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	uint64_t limit = evidence->cgroup.limit * call->page_size;
	uint64_t enough = add_saturating(limit, MAX(limit, bytes_to_pin(call)));

	failure->text = arena_printf(
		call->arena, "%s has used all its %s of memory%s. Pinning faults every page in.",
		refusing_cgroup(call), format_bytes(limit).text,
		failure->error == EINTR ? ", and the process was killed" : "");
	failure->fix = advise_cgroup(
		call, "memory", evidence->cgroup.is_v1 ? "memory.limit_in_bytes" : "memory.max",
		arena_printf(call->arena, "%" PRIu64 "M", howmany(enough, MIB)));
}

const struct rule rule_memory_cgroup = { CAUSE_MEMORY_CGROUP, fits_memory_cgroup,
					 explain_memory_cgroup };

static bool fits_kernel_memory(const struct failed_call *call)
{
	return ran_out_of_memory(call, SEEN_NO_MEMORY);
}

static void explain_kernel_memory(const struct failed_call *call, struct failure *failure)
{
	const struct verb_request *request = &call->seen->request;

	failure->text = "the kernel ran out of memory during the call. Its log says more.";
	if (!request->send_wr && !request->recv_wr)
		return;
	failure->text = arena_printf(call->arena,
				     "the kernel had no memory for queues of %" PRIu32
				     " sends and %" PRIu32 " receives. Its log says more.",
				     request->send_wr, request->recv_wr);
	failure->fix =
		"Ask for shorter queues or fewer entries in each request, or free memory on the host.";
}

const struct rule rule_kernel_memory = { CAUSE_KERNEL_MEMORY, fits_kernel_memory,
					 explain_kernel_memory };

/* mmap() may go one beyond the limit. */
static bool is_map_limit(const struct failed_call *call, uint64_t limit)
{
	return limit && call->seen->mappings >= limit && call->seen->mappings <= limit + 1;
}

/* The limit that was reached, or 0. It may have been changed since the call, or before it. */
static uint64_t reached_map_limit(const struct failed_call *call)
{
	uint64_t limit = 0;

	if (is_map_limit(call, call->first_max_map_count))
		return call->first_max_map_count;
	host_read_u64(call->host, &limit, "/proc/sys/vm/max_map_count");
	return limit && call->seen->mappings >= limit ? limit : 0;
}

static bool fits_map_count(const struct failed_call *call)
{
	return reached_map_limit(call);
}

static void explain_map_count(const struct failed_call *call, struct failure *failure)
{
	uint64_t limit = reached_map_limit(call) ?: call->seen->mappings;

	failure->text = arena_printf(
		call->arena,
		"the process has %" PRIu32 " mappings, and vm.max_map_count is %" PRIu64 ". %s",
		call->seen->mappings, limit,
		call->seen->call.verb.door == DOOR_MADVISE ?
			"With fork protection, each region splits a mapping, so ibv_reg_mr fails before it reaches the kernel." :
			"Queues and buffers take one each, so a verb can fail though the kernel accepted it.");
	failure->fix = arena_printf(call->arena, "Run `sysctl -w vm.max_map_count=%" PRIu64 "`.",
				    MIN(MAX(4 * limit, UINT64_C(1) << 20), (uint64_t)INT32_MAX));
}

const struct rule rule_map_count = { CAUSE_MAP_COUNT, fits_map_count, explain_map_count };
