// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Everything that can be checked before a device is opened. */
#include <inttypes.h>
#include <linux/capability.h>
#include <math.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/command.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"

struct admission {
	const struct bench_args *args;
	const struct bench_scope *scope;
	struct bench_result *result;
	struct host *host;
	struct machine *machine;
};

static bool is_peer(const struct bench_scope *scope, const struct process *process)
{
	array_for_each(pid, &scope->peers)
		if (process && process->pid == *pid)
			return true;
	return false;
}

/* MPI may have opened the devices for its own messages. Those are not other users. */
static void forget_peers(const struct bench_scope *scope, struct rdma_device *device)
{
	size_t objects = 0, holders = 0;

	array_for_each(held, &device->objects) {
		if (!is_peer(scope, held->process)) {
			device->objects.items[objects++] = *held;
			continue;
		}
		for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
			if (streq(held->kind, rdma_kind_name(kind)))
				device->counts[kind].value -=
					MIN(held->count, device->counts[kind].value);
	}
	array_for_each(holder, &device->holders)
		if (!is_peer(scope, holder->process))
			device->holders.items[holders++] = *holder;
	device->objects.count = objects;
	device->holders.count = holders;
}

static bool was_found(const struct bench_scope *scope, const char *name)
{
	array_for_each_pointer(found, &scope->devices)
		if (streq(found, name))
			return true;
	return false;
}

/* A PF runs its own commands and waits for no VF, and two cards have nothing to share fairly. */
static void find_peers(struct arena *arena, const struct rdma_device *known,
		       struct bench_device *device)
{
	const struct function *function = known->function;

	if (known->software_driver) {
		device->peers = arena_printf(arena, "%s devices", known->software_driver);
	} else if (function->parent_name) {
		device->peers = arena_printf(
			arena, "%s of %s", function->kind == FUNCTION_SUB ? "subfunctions" : "VFs",
			function->parent_name);
		device->peers_are_local = true;
	} else if (function->kind == FUNCTION_VIRTUAL || function->guest_vf) {
		device->peers = arena_printf(arena,
					     "VFs of type %04" PRIx64 ":%04" PRIx64
					     ", whose PF is hidden and taken to be one",
					     function->vendor_id.value, function->device_id.value);
	}
}

static void add_device(struct admission *admission, const char *name)
{
	const struct rdma_device *known = map_get(&admission->machine->rdma_by_name, name);
	struct arena *arena = &admission->result->arena;
	struct bench_device *device;

	array_for_each_pointer(chosen, &admission->result->devices)
		if (streq(chosen->name, name))
			return;
	device = *array_push(arena, &admission->result->devices) =
		arena_new(arena, struct bench_device);
	device->name = device->label = arena_strdup(arena, name);
	if (!known)
		return;
	find_peers(arena, known, device);
	device->driver = arena_strdup(arena, known->software_driver ?: known->function->driver);
	device->pci = arena_strdup(arena, known->function->pci);
	device->iommu_domain = arena_strdup(arena, known->function->iommu_domain);
}

static bool runs_on(const struct admission *admission, const char *device, const char *name)
{
	const struct rdma_device *known = map_get(&admission->machine->rdma_by_name, device);

	if (!known)
		return false;
	array_for_each(port, &known->ports)
		if (streq(port->netdev, name))
			return true;
	return known->function == machine_find(admission->machine, name);
}

static int add_named(struct admission *admission, const char *name)
{
	bool is_rdma_name = was_found(admission->scope, name) ||
			    map_get(&admission->machine->rdma_by_name, name);
	AUTO_BUFFER struct buffer names = { 0 };
	bool matched = false;

	array_for_each_pointer(device, &admission->scope->devices) {
		buffer_join(&names, ", ", "%s", device);
		if (is_rdma_name ? streq(device, name) : runs_on(admission, device, name)) {
			add_device(admission, device);
			matched = true;
		}
	}
	return matched ? 0 :
			 fail(STATUS_USAGE, "no RDMA device '%s'; libibverbs lists %s", name,
			      names.data ?: "none");
}

static int choose_devices(struct admission *admission)
{
	struct bench_result *result = admission->result;
	const struct strings *named = &admission->args->devices;
	uint64_t *procs = &result->plan.procs;

	array_for_each_pointer(name, named)
		if (add_named(admission, name))
			return STATUS_USAGE;
	for (size_t i = 0; !named->count && i < admission->scope->devices.count; i++)
		add_device(admission, admission->scope->devices.items[i]);
	if (!result->devices.count)
		return fail(
			STATUS_FAILED, "no RDMA device to measure%s",
			admission->machine->rdma_by_name.count ?
				": the kernel has one, so install ibverbs-providers and load ib_uverbs" :
				"; '--model fixed' runs without one");

	if (admission->scope->workers)
		*procs = admission->scope->workers;
	else if (!*procs)
		*procs = BENCH_WORKERS_PER_DEVICE * result->devices.count;
	if (*procs < result->devices.count) {
		if (named->count)
			return fail(STATUS_USAGE, "%zu devices need as many workers, not %" PRIu64,
				    result->devices.count, *procs);
		notice("there are workers for only the first %" PRIu64 " of %zu devices", *procs,
		       result->devices.count);
		result->devices.count = *procs;
	}
	for (size_t i = 0; i < result->devices.count; i++)
		result->devices.items[i]->workers =
			bench_device_workers(i, *procs, result->devices.count);
	return 0;
}

/* The number in the "Name: value" line of a file in /proc. */
static struct fact proc_field(struct host *host, const char *path, const char *name,
			      int (*parse)(const char *, uint64_t *))
{
	AUTO_FREE char *text = NULL;
	struct fact fact = { 0 };

	if (host_read(host, &text, "%s", path))
		return fact;
	for_each_line(line, text)
		if (streq(next_word(&line), name))
			fact.known = !parse(next_word(&line), &fact.value);
	return fact;
}

/* The capability counts only in the first user namespace, which maps every uid. */
static bool ignores_memlock(struct host *host)
{
	struct fact capabilities = proc_field(host, "/proc/self/status", "CapEff:", parse_hex);
	AUTO_FREE char *uids = NULL;

	return capabilities.value >> CAP_IPC_LOCK & 1 &&
	       (host_read(host, &uids, "/proc/self/uid_map") || ends_with(uids, " 4294967295"));
}

static struct fact soft_limit(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? fact_unknown(NULL) : fact_known(limit.rlim_cur, NULL);
}

static struct fact usable_cpus(bool mpi)
{
	cpu_set_t cpus;

	/* A launcher binds each rank to its own share. */
	if (mpi || sched_getaffinity(0, sizeof(cpus), &cpus))
		return fact_known(sysconf(_SC_NPROCESSORS_ONLN), NULL);
	return fact_known(CPU_COUNT(&cpus), NULL);
}

static const struct bench_host *describe_host(struct admission *admission)
{
	struct arena *arena = &admission->result->arena;
	struct bench_host *host = arena_new(arena, struct bench_host);
	AUTO_FREE char *boot_id = NULL;

	host_read(admission->host, &boot_id, "/proc/sys/kernel/random/boot_id");
	*host = (struct bench_host){
		.boot_id = arena_strdup(arena, boot_id),
		.id = admission->scope->host_id,
		.workers = admission->result->plan.procs,
		.name = arena_strdup(arena, admission->machine->system.hostname ?: "unknown"),
		.kernel = arena_strdup(arena, admission->machine->system.kernel),
		.cpus = usable_cpus(admission->args->mpi),
		.page_size = fact_known(sysconf(_SC_PAGESIZE), NULL),
		.huge_page_size =
			proc_field(admission->host, "/proc/meminfo", "Hugepagesize:", parse_u64),
		.memlock = soft_limit(RLIMIT_MEMLOCK),
		.ignores_memlock = ignores_memlock(admission->host),
	};
	host->huge_page_size.value *= KIB;
	for (char **variable = environ; *variable; variable++)
		if (starts_with(*variable, "RDMAV_") || starts_with(*variable, "IBV_") ||
		    starts_with(*variable, "MLX4_") || starts_with(*variable, "MLX5_"))
			*array_push(arena, &host->variables) = arena_strdup(arena, *variable);
	array_sort(&host->variables, compare_names);
	array_for_each_pointer(device, &admission->result->devices)
		device->host = host;
	return *array_push(arena, &admission->result->hosts) = host;
}

/* In floating point, since the product of three options can overflow. */
static double whole_pages(uint64_t bytes, uint64_t page_size)
{
	return ceil((double)bytes / page_size) * page_size;
}

static struct figure format_need(double bytes)
{
	return format_bytes(bytes < 0x1p64 ? (uint64_t)bytes : UINT64_MAX);
}

static int check_huge_pages(const struct admission *admission, const struct bench_host *host,
			    const struct bench_region *region, double buffers)
{
	struct fact free_pages =
		proc_field(admission->host, "/proc/meminfo", "HugePages_Free:", parse_u64);
	uint64_t size = host->huge_page_size.value, surplus = 0;
	double needed;

	if (!size)
		return fail(STATUS_FAILED, "--pages huge needs a kernel with hugetlbfs");
	host_read_u64(admission->host, &surplus, "/proc/sys/vm/nr_overcommit_hugepages");
	needed = buffers * ceil((double)region->bytes / size);
	if (needed <= (double)free_pages.value + surplus)
		return 0;
	return fail(STATUS_FAILED,
		    "--pages huge needs %.0f free pages of %s, and there are %" PRIu64
		    "; raise vm.nr_hugepages",
		    needed, format_bytes(size).text, free_pages.value);
}

static int check_region(const struct admission *admission, const struct bench_host *host,
			const struct bench_region *region)
{
	const struct bench_plan *plan = &admission->result->plan;
	struct fact available = admission->machine->system.available_bytes;
	double span = whole_pages(region->bytes, host->page_size.value);
	double buffers = (double)plan->procs * (region->touched ? 1 : plan->count);

	/* The kernel counts a page once for every region that pins it. */
	if (!host->ignores_memlock && host->memlock.known && host->memlock.value != UINT64_MAX &&
	    span * plan->count > (double)host->memlock.value)
		return fail(
			STATUS_FAILED,
			"each worker pins %s, but the memlock limit (RLIMIT_MEMLOCK, ulimit -l) "
			"is %s; raise it, or lower --count or --size",
			format_need(span * plan->count).text,
			format_bytes(host->memlock.value).text);
	if (region->huge)
		return check_huge_pages(admission, host, region, buffers);
	if (available.known && buffers * span > (double)available.value)
		return fail(
			STATUS_FAILED,
			"the workers pin %s, but MemAvailable is %s; lower --procs, --count or --size",
			format_need(buffers * span).text, format_bytes(available.value).text);
	return 0;
}

static int check_limits(const struct admission *admission, const struct bench_host *host)
{
	const struct bench_plan *plan = &admission->result->plan;
	struct fact processes = soft_limit(RLIMIT_NPROC);

	if (!admission->args->mpi && getuid() && processes.known && plan->procs >= processes.value)
		return fail(STATUS_FAILED,
			    "%" PRIu64 " workers do not fit the limit of %" PRIu64
			    " processes (RLIMIT_NPROC, ulimit -u); raise it, or lower --procs",
			    plan->procs, processes.value);
	for (size_t i = 0; i < plan->region_count; i++)
		if (plan->regions[i].bytes && check_region(admission, host, &plan->regions[i]))
			return STATUS_FAILED;
	return 0;
}

static const struct evidence *rdma_evidence(const struct function *function, enum verdict verdict)
{
	array_for_each(evidence, &function->use.evidence)
		if (evidence_concerns_rdma(evidence->id) && evidence->verdict == verdict)
			return evidence;
	return NULL;
}

/* A PF and its VFs have one firmware between them. */
static const struct evidence *find_other_user(const struct function *function)
{
	const struct function *pf = function->parent ?: function;
	const struct evidence *user =
		rdma_evidence(function, VERDICT_BUSY) ?: rdma_evidence(pf, VERDICT_BUSY);

	array_for_each_pointer(vf, &pf->children) {
		if (!user)
			user = rdma_evidence(vf, VERDICT_BUSY);
		if (!user)
			user = use_evidence(&vf->use, EVIDENCE_PASSED_THROUGH);
	}
	return user ?: rdma_evidence(function, VERDICT_UNKNOWN);
}

static int check_others(const struct admission *admission)
{
	bool refused = false;

	array_for_each_pointer(device, &admission->result->devices) {
		const struct rdma_device *known =
			map_get(&admission->machine->rdma_by_name, device->name);
		const struct evidence *user = known ? find_other_user(known->function) : NULL;

		if (known && !user)
			continue;
		refused = true;
		notice("%s %s in use: %s", device->name,
		       user && user->verdict == VERDICT_BUSY ? "is" : "may be",
		       user ? user->text : "it is not in /sys/class/infiniband");
	}
	return refused ?
		       fail(STATUS_REFUSED,
			    "the load falls on firmware that all users share; add --yes to run anyway") :
		       0;
}

int bench_admit(struct host *host, const struct bench_args *args, const struct bench_scope *scope,
		struct bench_result *result)
{
	AUTO_MACHINE struct machine *machine = collect(host);
	struct admission admission = { args, scope, result, host, machine };
	int status;

	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			forget_peers(scope, device);
	assess(machine);

	status = choose_devices(&admission) ?: check_limits(&admission, describe_host(&admission));
	return status || args->yes ? status : check_others(&admission);
}
