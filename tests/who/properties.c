// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../unit.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/kernel-page-flags.h>
#include <rdma/rdma_netlink.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/text.h"
#include "bpf/iommu/charges.h"
#include "config.h"
#include "host/query/rdma_owners.h"
#include "machine/model/rdma_owner.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "0f6c2d1e-3b4a-4c5d-8e7f-a1b2c3d4e5f6"
#define UID_IN_UNIT "0f6c2d1e_3b4a_4c5d_8e7f_a1b2c3d4e5f6"
#define POD "pod/" UID "/0123456789ab"

enum {
	ROUNDS = 200,
};

static void a_listing_names_its_job(void **unused)
{
	static const char *const cases[][2] = {
		{ "0::/system.slice/node_slurmstepd.scope/job_4101/step_0/user/task_special",
		  "slurm/4101.0" },
		{ "0::/system.slice/slurmstepd.scope/job_7/step_batch/user/task_0",
		  "slurm/7.batch" },
		{ "2:memory:/system.slice/slurmd.service\n1:freezer:/slurm_node/uid_65534/job_4102/step_0\n0::/system.slice/slurmd.service",
		  "slurm/4102.0" },
		{ "0::/system.slice/slurmd.service", "unit/slurmd.service" },
		{ "0::/batch/job_7", "" },
		{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_IN_UNIT
		  ".slice/cri-containerd-" ID ".scope",
		  POD },
		{ "0::/kubepods.slice/kubepods-pod" UID_IN_UNIT ".slice/crio-" ID
		  ".scope/container",
		  POD },
		{ "5:cpu,cpuacct:/kubepods/besteffort/pod" UID "/" ID "\n0::/", POD },
		{ "0::/system.slice/containerd.service/kubepods-pod" UID_IN_UNIT
		  ".slice:cri-containerd:" ID,
		  POD },
		{ "0::/system.slice/docker-" ID ".scope/system.slice/inner.service",
		  "container/0123456789ab" },
		{ "3:memory:/docker/" ID "\n1:name=systemd:/init.scope", "container/0123456789ab" },
		{ "0::/user.slice/user-1000.slice/user@1000.service/app.slice/run-r1.scope",
		  "unit/run-r1.scope" },
		{ "0::/../other.service", "unit/other.service" },
		{ "0::/", "" },
		{ "", "" },
	};
	CLEANUP(arena_release) struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct job job = job_of_cgroup(&arena, cgroup_of_listing(&arena, cases[i][0]));
		AUTO_BUFFER struct buffer text = { 0 };

		job_describe(&job, &text);
		assert_string_equal(buffer_text(&text), cases[i][1]);
	}
}

static enum region_kind kind_with(const char *name, const char *value)
{
	uint64_t space[64];
	struct nlmsghdr *message = mnl_nlmsg_put_header(space);
	struct nlattr *table = mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_DRIVER);

	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DRIVER_STRING, name);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DRIVER_STRING, value);
	mnl_attr_nest_end(message, table);
	return region_kind_of(table);
}

static void mlx5_marks_regions_on_demand(void **unused)
{
	assert_int_equal(kind_with("odp", "explicit"), REGION_ON_DEMAND);
	assert_int_equal(kind_with("odp", "implicit"), REGION_IMPLICIT);
	assert_int_equal(kind_with("other", "implicit"), REGION_PLAIN);
	assert_int_equal(region_kind_of(NULL), REGION_PLAIN);
}

static uint64_t add_device(struct machine *machine, struct process *processes, size_t count,
			   uint64_t *seed)
{
	struct arena *arena = &machine->arena;
	struct function *function = arena_new(arena, struct function);
	struct rdma_device *device = arena_new(arena, struct rdma_device);
	uint64_t total = 0;

	function->name = device->name = arena_printf(arena, "d%zu", machine->functions.count);
	device->function = function;
	device->holdings = arena_new(arena, struct holdings);
	device->holdings->has_lengths = true;
	*array_push(arena, &function->rdma_devices) = device;
	*array_push(arena, &machine->functions) = function;
	for (size_t i = 0; i <= count; i++) {
		struct holding *holding = arena_new(arena, struct holding);

		if (random_below(seed, 2))
			continue;
		holding->process = i < count ? &processes[i] : NULL;
		total += holding->regions.bytes = random_below(seed, UINT32_MAX);
		*array_push(arena, &device->holdings->all) = holding;
	}
	return total;
}

static void every_grouping_has_all_the_bytes_in_order(void **unused)
{
	static const char *const cgroups[] = { NULL, "/", "/a", "/a/b" };
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct process processes[8] = { 0 };
		struct machine machine = { 0 };
		uint64_t total = 0;

		for (size_t i = 0; i < ARRAY_SIZE(processes); i++)
			processes[i] = (struct process){
				i + 1, .cgroup = cgroups[random_below(&seed, ARRAY_SIZE(cgroups))],
				.uid = { random_below(&seed, 4), random_below(&seed, 3) }
			};
		for (uint64_t left = random_below(&seed, 5); left; left--)
			total += add_device(&machine, processes, ARRAY_SIZE(processes), &seed);
		for (enum owner_key by = BY_PROCESS; by <= BY_DEVICE; by++) {
			struct rdma_owners owners =
				rdma_owners_by(&machine.arena, &machine, by, fact_unknown(NULL));
			uint64_t sum = 0, last = UINT64_MAX;

			array_for_each_pointer(owner, &owners) {
				assert_true(owner->registered_bytes.value <= last);
				sum += last = owner->registered_bytes.value;
			}
			assert_int_equal(sum, total);
		}
		arena_release(&machine.arena);
	}
}

#if HAVE_BPF
enum {
	FRAMES = 2048,
	CGROUPS = 3,
};

/* Memory as Linux 6.1 shows it: only the head of a compound page has the cgroup and the flag. */
struct ram {
	uint64_t flags[FRAMES], inodes[FRAMES];
	uint64_t payer[FRAMES];
	bool mapped[FRAMES];
};

static void lay_out(struct ram *ram, uint64_t *seed)
{
	for (uint64_t head = 0, size; head < FRAMES; head += size) {
		uint64_t payer = random_below(seed, CGROUPS);
		bool mapped = random_below(seed, 2);

		for (size = 1 << random_below(seed, 10); head % size;)
			size /= 2;
		for (uint64_t frame = head; frame < head + size; frame++) {
			ram->flags[frame] =
				frame > head ? 1 << KPF_COMPOUND_TAIL : mapped << KPF_MMAP;
			ram->inodes[frame] = frame > head ? 0 : payer;
			ram->payer[frame] = payer;
			ram->mapped[frame] = mapped;
		}
	}
}

static int file_of(const uint64_t *values)
{
	int fd = memfd_create("frames", 0);

	assert_int_equal(write(fd, values, FRAMES * sizeof(*values)), FRAMES * sizeof(*values));
	return fd;
}

static void each_page_is_charged_once_to_its_payer(void **unused)
{
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t pages[CGROUPS] = { 0 }, unmapped[CGROUPS] = { 0 }, left = 0;
		CLEANUP(charges_release) struct charges charges = { 0 };
		AUTO_FRAMES struct frames frames = { 0 };
		bool pinned[FRAMES] = { 0 };
		struct ram ram;

		lay_out(&ram, &seed);
		for (int regions = 0; regions < 6; regions++) {
			uint64_t first = random_below(&seed, FRAMES);
			uint64_t end = first + 1 + random_below(&seed, FRAMES - first) / 2;

			frames_add(&frames, (struct span){ first, end });
			for (uint64_t frame = first; frame < end; pinned[frame++] = true) {
				left += !pinned[frame];
				pages[ram.payer[frame]] += !pinned[frame];
				unmapped[ram.payer[frame]] += !pinned[frame] && !ram.mapped[frame];
			}
		}
		charges = (struct charges){ file_of(ram.flags), file_of(ram.inodes) };
		assert_int_equal(charges_add(&charges, &frames, monotonic_ms() - 1), -ETIMEDOUT);
		assert_int_equal(charges_add(&charges, &frames, INT64_MAX), 0);
		array_for_each(charge, &charges.all) {
			assert_int_equal(charge->frames.count, pages[charge->inode]);
			assert_int_equal(charge->unmapped, unmapped[charge->inode]);
			left -= charge->frames.count;
		}
		assert_int_equal(left, 0);
		close(charges.flags_fd);
		close(charges.cgroups_fd);
	}
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_listing_names_its_job),
		cmocka_unit_test(mlx5_marks_regions_on_demand),
		cmocka_unit_test(every_grouping_has_all_the_bytes_in_order),
#if HAVE_BPF
		cmocka_unit_test(each_page_is_charged_once_to_its_payer),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
