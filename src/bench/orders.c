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

struct survey {
	const struct bench_args *args;
	const struct bench_site *site;
	struct bench_result *orders;
	struct host *host;
	struct machine *machine;
};

static bool is_peer(const struct bench_site *site, const struct process *process)
{
	array_for_each(pid, &site->peers)
		if (process && process->pid == *pid)
			return true;
	return false;
}

/* MPI may have opened the devices for its own messages. Those are not other users. */
static void forget_peers(const struct bench_site *site, struct rdma_device *device)
{
	size_t objects = 0, holders = 0;

	array_for_each(held, &device->objects) {
		if (!is_peer(site, held->process)) {
			device->objects.items[objects++] = *held;
			continue;
		}
		for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
			if (streq(held->kind, rdma_kind_name(kind)))
				device->counts[kind].value -=
					MIN(held->count, device->counts[kind].value);
	}
	array_for_each(holder, &device->holders)
		if (!is_peer(site, holder->process))
			device->holders.items[holders++] = *holder;
	device->objects.count = objects;
	device->holders.count = holders;
}

static bool was_found(const struct bench_site *site, const char *name)
{
	array_for_each_pointer(found, &site->devices)
		if (streq(found, name))
			return true;
	return false;
}

static void add_device(struct survey *survey, const char *name)
{
	const struct rdma_device *known = map_get(&survey->machine->rdma_by_name, name);
	struct arena *arena = &survey->orders->arena;
	struct bench_device *device;

	array_for_each_pointer(chosen, &survey->orders->devices)
		if (streq(chosen->name, name))
			return;
	device = *array_push(arena, &survey->orders->devices) =
		arena_new(arena, struct bench_device);
	device->name = arena_strdup(arena, name);
	if (!known)
		return;
	device->driver = arena_strdup(arena, known->software_driver ?: known->function->driver);
	device->pci = arena_strdup(arena, known->function->pci);
	device->iommu_domain = arena_strdup(arena, known->function->iommu_domain);
}

static bool runs_on(const struct survey *survey, const char *device, const char *name)
{
	const struct rdma_device *known = map_get(&survey->machine->rdma_by_name, device);

	if (!known)
		return false;
	array_for_each(port, &known->ports)
		if (streq(port->netdev, name))
			return true;
	return known->function == machine_find(survey->machine, name);
}

static int add_named(struct survey *survey, const char *name)
{
	bool is_rdma_name =
		was_found(survey->site, name) || map_get(&survey->machine->rdma_by_name, name);
	AUTO_BUFFER struct buffer names = { 0 };
	bool matched = false;

	array_for_each_pointer(device, &survey->site->devices) {
		buffer_join(&names, ", ", "%s", device);
		if (is_rdma_name ? streq(device, name) : runs_on(survey, device, name)) {
			add_device(survey, device);
			matched = true;
		}
	}
	return matched ? 0 :
			 fail(STATUS_USAGE, "no RDMA device '%s'; libibverbs lists %s", name,
			      names.data ?: "none");
}

static int choose_devices(struct survey *survey)
{
	struct bench_result *orders = survey->orders;
	const struct strings *named = &survey->args->devices;
	uint64_t *procs = &orders->plan.procs;

	array_for_each_pointer(name, named)
		if (add_named(survey, name))
			return STATUS_USAGE;
	for (size_t i = 0; !named->count && i < survey->site->devices.count; i++)
		add_device(survey, survey->site->devices.items[i]);
	if (!orders->devices.count)
		return fail(
			STATUS_FAILED, "no RDMA device to measure%s",
			survey->machine->rdma_by_name.count ?
				": the kernel has one, so install ibverbs-providers and load ib_uverbs" :
				"; '--model fixed' runs without one");

	*procs = survey->site->workers ?:
			 *procs	       ?:
					 BENCH_WORKERS_PER_DEVICE * orders->devices.count;
	if (*procs < orders->devices.count) {
		if (named->count)
			return fail(STATUS_USAGE, "%zu devices need as many workers, not %" PRIu64,
				    orders->devices.count, *procs);
		notice("there are workers for only the first %" PRIu64 " of %zu devices", *procs,
		       orders->devices.count);
		orders->devices.count = *procs;
	}
	for (size_t i = 0; i < orders->devices.count; i++)
		orders->devices.items[i]->workers =
			workers_on_device(i, *procs, orders->devices.count);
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

static const struct bench_host *describe_host(struct survey *survey)
{
	struct arena *arena = &survey->orders->arena;
	struct bench_host *host = arena_new(arena, struct bench_host);

	*host = (struct bench_host){
		.id = survey->site->host,
		.workers = survey->orders->plan.procs,
		.name = arena_strdup(arena, survey->machine->system.hostname),
		.kernel = arena_strdup(arena, survey->machine->system.kernel),
		.cpus = usable_cpus(survey->args->mpi),
		.page_size = fact_known(sysconf(_SC_PAGESIZE), NULL),
		.huge_page_size =
			proc_field(survey->host, "/proc/meminfo", "Hugepagesize:", parse_u64),
		.memlock = soft_limit(RLIMIT_MEMLOCK),
		.ignores_memlock = ignores_memlock(survey->host),
	};
	host->huge_page_size.value *= KIB;
	for (char **variable = environ; *variable; variable++)
		if (starts_with(*variable, "RDMAV_") || starts_with(*variable, "IBV_") ||
		    starts_with(*variable, "MLX4_") || starts_with(*variable, "MLX5_"))
			*array_push(arena, &host->variables) = *variable;
	array_sort(&host->variables, compare_names);
	return *array_push(arena, &survey->orders->hosts) = host;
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

static int check_huge_pages(const struct survey *survey, const struct bench_host *host,
			    const struct bench_region *region, double buffers)
{
	struct fact free_pages =
		proc_field(survey->host, "/proc/meminfo", "HugePages_Free:", parse_u64);
	uint64_t size = host->huge_page_size.value, surplus = 0;
	double needed;

	if (!size)
		return fail(STATUS_FAILED, "--pages huge needs a kernel with hugetlbfs");
	host_read_u64(survey->host, &surplus, "/proc/sys/vm/nr_overcommit_hugepages");
	needed = buffers * ceil((double)region->bytes / size);
	if (needed <= (double)free_pages.value + surplus)
		return 0;
	return fail(STATUS_FAILED,
		    "--pages huge needs %.0f free pages of %s, and there are %" PRIu64
		    "; raise vm.nr_hugepages",
		    needed, format_bytes(size).text, free_pages.value);
}

static int check_region(const struct survey *survey, const struct bench_host *host,
			const struct bench_region *region)
{
	const struct bench_plan *plan = &survey->orders->plan;
	struct fact available = survey->machine->system.available_bytes;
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
		return check_huge_pages(survey, host, region, buffers);
	if (available.known && buffers * span > (double)available.value)
		return fail(
			STATUS_FAILED,
			"the workers pin %s, but MemAvailable is %s; lower --procs, --count or --size",
			format_need(buffers * span).text, format_bytes(available.value).text);
	return 0;
}

static int check_limits(const struct survey *survey, const struct bench_host *host)
{
	const struct bench_plan *plan = &survey->orders->plan;
	struct fact processes = soft_limit(RLIMIT_NPROC);

	if (!survey->args->mpi && getuid() && processes.known && plan->procs >= processes.value)
		return fail(STATUS_FAILED,
			    "%" PRIu64 " workers do not fit the limit of %" PRIu64
			    " processes (RLIMIT_NPROC, ulimit -u); raise it, or lower --procs",
			    plan->procs, processes.value);
	for (size_t i = 0; i < plan->region_count; i++)
		if (plan->regions[i].bytes && check_region(survey, host, &plan->regions[i]))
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

	array_for_each_pointer(vf, &pf->children)
		user = user				       ?:
			       rdma_evidence(vf, VERDICT_BUSY) ?:
			       use_evidence(&vf->use, EVIDENCE_PASSED_THROUGH);
	return user ?: rdma_evidence(function, VERDICT_UNKNOWN);
}

static int check_others(const struct survey *survey)
{
	bool refused = false;

	array_for_each_pointer(device, &survey->orders->devices) {
		const struct rdma_device *known =
			map_get(&survey->machine->rdma_by_name, device->name);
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

int bench_draw_up_orders(const struct bench_args *args, const struct bench_site *site,
			 struct bench_result *orders)
{
	AUTO_HOST struct host *host = host_open_live(NULL);
	AUTO_MACHINE struct machine *machine = collect(host);
	struct survey survey = { args, site, orders, host, machine };
	int status;

	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			forget_peers(site, device);
	assess(machine);

	orders->plan = args->result.plan;
	status = choose_devices(&survey) ?: check_limits(&survey, describe_host(&survey));
	return status || args->yes ? status : check_others(&survey);
}
