#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# --from a report that was saved as JSON.

load ../helpers
load tree
load machines

OLD=$SOURCE_DIR/tests/diff/samples/report-1.json

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# reads_back CAPTURE [ARGUMENT...]: in each format, its saved report gives what the capture gives.
reads_back() {
	local format
	rdmacost --from "$1" --json >saved.json
	for format in table json prometheus; do
		diff <(rdmacost --from "$1" --format $format "${@:2}" | sed 's/^From a \(snapshot\|partial capture\)/From a saved report/') \
			<(rdmacost --from saved.json --format $format "${@:2}") || flunk "$1 as $format" || return
	done
}

@test "every stored snapshot's report reads back as the same table, JSON and metrics" {
	local capture
	for capture in "$SOURCE_DIR"/{examples,tests/*/samples}/*.snapshot; do
		reads_back "$capture"
	done
}

@test "so does a node with jobs, VFs, a parked function and a policy, whole or in part" {
	gpu_node node
	vf 0000:02:00.0 0000:02:00.2 mlx5_core
	pci 0000:01:00.1 mlx5_core
	aux 0000:01:00.1 mlx5_core.rdma.7
	netdev 0000:01:00.1 eth7 carrier
	put run/rdmacost/journal "$(<"$SOURCE_DIR/tests/reclaim/samples/journal-1")"
	put etc/rdmacost/policy $'keep mlx5_1\nignore mlx5-tuning-no-help'
	reads_back node
	valid_json report saved.json
	reads_back node mlx5_2 -o +kept,firmware
	reads_back node eth0 --ignore idle-function
	run -4 rdmacost --from saved.json --fail-on critical
	run -0 rdmacost --from saved.json --fail-on critical mlx5_0
	run -0 rdmacost --from saved.json -v
	contains "$output" 'objects: pd 3, cq 3, qp 4'
}

@test "a report of some devices does not advise a bare reclaim" {
	rdmacost --example spark --json rocep1s0f0 >one.json
	run -0 rdmacost --from one.json --json
	json_is .totals.idle.command 'rdmacost reclaim 0000:01:00.0'
}

@test "a report of the first version opens whole" {
	run -0 rdmacost --from "$OLD"
	contains "$output" 'Held: at least 570.5 MiB in 4 functions (counter, on 64 KiB pages).'
	contains "$output" 'Can come back: at least 285.2 MiB from 2 idle functions: rdmacost reclaim'
	rdmacost --from "$OLD" --json >new.json
	valid_json report new.json
	# shellcheck disable=SC2016 # jq's variables
	run -0 jq -c --slurpfile new new.json '[paths(scalars) as $at | select(getpath($at) != ($new[0] | getpath($at))) | $at]' "$OLD"
	same "$output" '[]'
	run -0 rdmacost --from "$OLD" --format prometheus
	contains "$output" 'rdmacost_function_reclaimable_bytes{function="0000:01:00.0",method="counter",mode="function"} 149528576'
	lacks "$output" _kept
	lacks "$output" cgroup
}

@test "a report with cgroups, as they were first saved, still gives their metrics" {
	run -0 rdmacost --from "$BATS_TEST_DIRNAME/samples/report-1-cgroups.json" --format prometheus
	contains "$output" 'rdmacost_cgroups 7'
	contains "$output" 'registered_bytes{cgroup="/cgroup-6.service",workload="unit/cgroup-6.service"} 201326592'
	contains "$output" 'pinned_bytes{cgroup="/cgroup-6.service",workload="unit/cgroup-6.service"} 201338880'
}

@test "it may come mailed, packed or through a pipe" {
	rdmacost --from "$OLD" >expected
	{ echo '$ rdmacost --json'; cat "$OLD"; } | sed 's/^/> /; s/$/\r/' >mailed
	gzip <"$OLD" >packed.gz
	diff expected <(rdmacost --from mailed)
	diff expected <(rdmacost --from packed.gz)
	diff expected <(rdmacost --from - <"$OLD")
	diff expected <(rdmacost --from <(cat "$OLD"))
}

@test "other commands say that they need a snapshot" {
	local command
	for command in 'reclaim --dry-run' iommu 'snapshot out' watch; do
		# shellcheck disable=SC2086 # with its arguments
		run -2 rdmacost $command --from "$OLD"
		contains "$output" "a saved report, which only report and diff read: record the host with 'rdmacost snapshot'"
	done
}

@test "a damaged, newer or other document is refused with the cause" {
	local filter cause
	while IFS='|' read -r filter cause; do
		jq "$filter" "$OLD" >bad.json
		run -2 rdmacost --from bad.json
		contains "$output" "bad.json: $cause"
	done <<-'END'
		.schema = 2|schema 2 needs a newer rdmacost
		.kind = "bench"|a result of 'bench'
		del(.functions)|a damaged report: "functions" is missing
		.functions += .functions|a damaged report: "functions" lists one twice
		.functions[0].use.rdma = "asleep"|a damaged report: "rdma" has a value that is not known
		.functions[0].memory.bytes = -1|a damaged report: "bytes" is negative
		.functions[0].pci = "x; reboot"|a damaged report: "pci" is no PCI address
	END
	head -c 900 "$OLD" >cut.json
	run -2 rdmacost --from cut.json
	contains "$output" 'cut short'
}
