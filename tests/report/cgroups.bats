#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Registered and pinned bytes by cgroup, in the metrics and in the report's JSON.

load ../helpers
load tree
load servers
load ../who/owners

setup_file() {
	use_prometheus
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Leaves the samples about cgroups in $output. The saved report must give the same.
samples() {
	rdmacost --from tree --format prometheus "$@" >metrics
	# shellcheck disable=SC2094 # the first is a subcommand
	promtool check metrics <metrics
	rdmacost --from tree --json >saved.json
	valid_json report saved.json
	rdmacost --from saved.json --format prometheus "$@" | diff metrics -
	output=$(sed -n 's/^rdmacost_\(cgroup\)/\1/p' metrics)
}

# many COUNT: the cgroup /N has registered N MiB, and pinned twice that.
many() {
	local n
	machine tree
	card "$A" 0
	for n in $(seq "$1"); do
		job $((100 + n)) job 0 "0::/$n" $((2 * n))
		holds 0 $((100 + n)) 1 "$n"
	done
}

@test "a cgroup's processes and devices add up, under its job's name, whatever DEVICE is given" {
	local labels="{cgroup=\"$SLURM\",workload=\"slurm/4101\"}" device
	local service='{cgroup="/system.slice/cache.service",workload="unit/cache.service"}'
	three_jobs
	for device in '' mlx5_1; do
		samples $device
		same "$output" "cgroups 2
cgroup_registered_bytes$labels $((224 * MIB))
cgroup_registered_bytes$service $((8 * MIB))
cgroup_pinned_bytes$labels $((224 * MIB))
cgroup_pinned_bytes$service $((8 * MIB))"
	done
}

@test "beyond 64 cgroups the smallest are summed, and no byte is lost" {
	many 67
	samples
	contains "$output" 'cgroups 67'
	same "$(grep -c ^cgroup_ <<<"$output")" $((2 * 65))
	contains "$output" "cgroup_registered_bytes{cgroup=\"/4\"} $((4 * MIB))"
	contains "$output" "cgroup_registered_bytes{cgroup=\"other\"} $((6 * MIB))"
	contains "$output" "cgroup_pinned_bytes{cgroup=\"other\"} $((12 * MIB))"
	json_is '[.cgroups.largest[].registered_bytes] | add' $((67 * 68 * MIB / 2)) saved.json

	sed -i /VmPin/d tree/proc/101/status
	samples
	lacks "$output" 'pinned_bytes{cgroup="other"}'

	sed -i '/pid=10[123] /d' tree/queries/rdma-owners
	samples
	contains "$output" 'cgroups 64'
	lacks "$output" other
}

@test "a job with many tasks keeps its name beyond the 64, and so do 15 more" {
	local n
	many 84
	for n in 1 2 3; do put proc/$((100 + n))/cgroup "0::/$n.service"; done
	for n in 19 20; do put proc/$((100 + n))/cgroup "0::${SLURM%0}$n"; done
	for n in {4..18}; do put proc/$((100 + n))/cgroup "0::/$n.service"; done
	samples
	contains "$output" "registered_bytes{cgroup=\"other\",workload=\"slurm/4101\"} $((39 * MIB))"
	contains "$output" "registered_bytes{cgroup=\"other\"} $((6 * MIB))"
	same "$(grep -c ^cgroup_registered <<<"$output")" 81
}

@test "what cannot be placed is kept apart, and the number of cgroups is then unknown" {
	many 1
	left 0 9 32
	samples
	contains "$output" "cgroup_registered_bytes{cgroup=\"unknown\"} $((32 * MIB))"
	lacks "$output" 'pinned_bytes{cgroup="unknown"}'
	lacks "$output" 'cgroups '
}

@test "a list that is cut short is marked, and VmPin stays" {
	many 1
	sed -i 's/kind=mr cut_short=0/kind=mr cut_short=1/' tree/queries/rdma-owners
	samples
	contains "$output" 'cgroup_lower_bound{cgroup="/1"} 1'
	contains "$output" "cgroup_pinned_bytes{cgroup=\"/1\"} $((2 * MIB))"
}

@test "no owner is zero cgroups, and no list is no sample" {
	many 0
	samples
	same "$output" 'cgroups 0'
	rm tree/queries/rdma-owners
	samples
	same "$output" ''
}

@test "a cgroup's name stays text" {
	many 1
	put proc/101/cgroup $'0::/a"} 1 \\\e[2J\xff'
	samples
	contains "$output" 'cgroup="/a\"} 1 \\\\x1b[2J\\xff"}'
}
