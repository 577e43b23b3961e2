#!/usr/bin/env bats
# The Prometheus format, the alert rules and the Slurm epilog.

load ../helpers
load tree
load machines
load servers

setup_file() {
	use_prometheus
	gpu_node "$BATS_FILE_TMPDIR/node"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	NODE=$BATS_FILE_TMPDIR/node
}

has_sample() {
	grep -qxF -- "rdmacost_$1" <<<"$output" || flunk "no sample $1 in:" "$output"
}

@test "bytes come by function and part, with the method as a label" {
	run -0 rdmacost --from "$NODE" --format prometheus
	has_sample "function_memory_bytes{function=\"0000:02:00.0\",method=\"counter\"} $((100 << 20))"
	has_sample "function_memory_part_bytes{function=\"0000:02:00.0\",method=\"counter\",part=\"own\"} $((80 << 20))"
	has_sample "function_memory_part_bytes{function=\"0000:02:00.0\",method=\"counter\",part=\"vfs\"} $((20 << 20))"
	has_sample "function_reclaimable_bytes{function=\"0000:01:00.0\",method=\"counter\",mode=\"function\"} $((100 << 20))"
	promtool check metrics <<<"$output"
}

@test "verdicts, processes and findings" {
	run -0 rdmacost --from "$NODE" --format prometheus
	has_sample 'function_verdict{function="0000:01:00.0",scope="function",verdict="idle"} 1'
	has_sample 'function_verdict{function="0000:03:00.0",scope="function",verdict="idle"} 0'
	has_sample 'function_verdict{function="0000:03:00.0",scope="rdma",verdict="idle"} 1'
	has_sample 'function_rdma_processes{function="0000:02:00.0"} 2'
	has_sample 'function_rdma_processes{function="0000:03:00.0"} 0'
	has_sample 'findings{function="0000:03:00.0",id="firmware-pages-left",severity="critical"} 1'
}

@test "a DEVICE narrows the metrics" {
	run -0 rdmacost --from "$NODE" --format prometheus mlx5_0
	has_sample 'functions 1'
	lacks "$output" 0000:02:00.0
}

@test "an unknown figure has no sample" {
	machine blind root=0 complete=0
	mlx5 0000:01:00.0 0 carrier
	rm -r blind/sys/kernel/debug blind/queries/rdma
	run -0 rdmacost --from blind --format prometheus
	has_sample 'unknown_functions 1'
	has_sample 'function_verdict{function="0000:01:00.0",scope="rdma",verdict="unknown"} 1'
	lacks "$output" _bytes
	lacks "$output" rdma_processes
}

@test "an estimate has ends, but no bytes" {
	run -0 rdmacost --example edge-box --format prometheus
	contains "$output" 'rdmacost_function_memory_low_bytes{function="0000:b5:00.0",method="estimate"}'
	contains "$output" 'rdmacost_function_memory_high_bytes{function="0000:b5:00.0",method="estimate"}'
	lacks "$output" 'memory_bytes'
	lacks "$output" 'part_bytes'
	promtool check metrics <<<"$output"
}

@test "a host without RDMA says so" {
	machine plain
	run -0 rdmacost --from plain --format prometheus
	has_sample 'functions 0'
}

@test "labels are escaped" {
	machine odd
	mlx5 0000:01:00.0 0 carrier
	put "$DEVICE/infiniband/mlx5_0/fw_ver" $'a"} 1\nevil{b="\\\xff'
	run -0 rdmacost --from odd --format prometheus
	contains "$output" 'firmware="a\"} 1\\x0aevil{b=\"\\\\xff"'
	promtool check metrics <<<"$output"
}

@test "the alert rules pass their cases" {
	promtool test rules "$BATS_TEST_DIRNAME/alerts.test.yml"
}

# epilog TREE: runs it as slurmd would, with rdmacost reading TREE and a mock scontrol and logger.
epilog() {
	local mock
	mkdir -p bin
	for mock in scontrol logger; do
		printf '#!/bin/sh\necho %s "$@"\n' $mock >bin/$mock
	done
	printf '#!/bin/sh\nexec %q "$@" --from %q\n' "$RDMACOST_BUILD/rdmacost" "$1" >bin/rdmacost
	chmod +x bin/*
	sed -e "s|^rdmacost=.*|rdmacost=rdmacost|" -e "s|^scontrol=scontrol|scontrol=${SCONTROL:-scontrol}|" \
		"$RDMACOST_BUILD/packaging/slurm-epilog" >epilog
	env -i PATH="$PWD/bin" SLURMD_NODENAME=node7 SLURM_JOB_ID=99 /bin/sh epilog
}

@test "the epilog drains a node with pages left behind, and says why" {
	run -0 epilog "$NODE"
	same "$output" 'logger -t rdmacost-epilog draining: firmware-pages-left after job 99
scontrol update NodeName=node7 State=DRAIN Reason=rdmacost: firmware-pages-left after job 99'
}

@test "where scontrol is not at its setting, the epilog logs the finding and drains by failing" {
	SCONTROL=/absent/scontrol run -1 --separate-stderr epilog "$NODE"
	same "$output" 'logger -t rdmacost-epilog draining: firmware-pages-left after job 99'
}

@test "the epilog drains neither for a warning nor for a failure of its own" {
	run -0 epilog "$SOURCE_DIR/examples/spark.snapshot"
	same "$output" ''
	run -0 --separate-stderr epilog absent
	same "$output" 'logger -t rdmacost-epilog rdmacost failed with status 2 after job 99'
}
