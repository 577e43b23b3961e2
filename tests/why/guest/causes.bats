#!/usr/bin/env bats
# Each cause of a failed verb, on soft-RoCE and on the real mlx5.
# kernels: 6.1 6.12 newest
# shellcheck disable=SC2154

load checks

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=1024,link=1)
	boot -a "$TASK_STORAGE" causes.bash -- "${cards[@]}"
}

@test "each provoked failure is named, with its figures" {
	causes_are_named
	named rxe0 mlx5 <<<"pin-device bad-address reg_mr EFAULT is a device's memory"
	valid_json why "$RECORDS"/{causes,healthy,provider}.json "$RECORDS"/{interrupted,next}.out
}

@test "a file that is written back is blamed only by a kernel that refuses it" {
	if [ "$LAB_KERNEL" = 6.1 ]; then
		failures_of rxe0 pin-file
		same "$output" '[]'
	else
		named rxe0 mlx5 <<<'pin-file bad-address reg_mr EFAULT shared, writable mapping of a file'
	fi
}

@test "one verb and one errno with two reasons give two lines" {
	failures_of mlx5 pin-mixed
	json_is '[.[] | .count, (.text | test("read-only"))]' '[2,true,1,false]'
}

@test "what no hook saw is unknown, with candidates" {
	failures_of mlx5 bad-access
	json_is '.[] | [.cause, .count, .fix, (.candidates | length > 0)]' '["unknown",3,null,true]'
	failures_of rxe0 inline-size
	json_is '.[] | [.verb, .cause, .candidates]' '["create_qp","unknown",["device-limit"]]'
}

@test "a thread that has made no verb meets the limit on mappings too" {
	failures_of rxe0 map-count-thread
	json_is '[.[] | select(.verb == "madvise") | .cause, .device]' '["map-count","rxe0"]'
}

@test "a job that dies of an address without RDMA is told so first" {
	recorded unbound 255
	# A libfabric job leaves the same trace when its provider refuses it.
	contains "${stderr#*rdma_bind_addr found no RDMA device}" 'A provider refuses'
	contains "$stderr" 'rdma_bind_addr found no RDMA device'
}

@test "a watch that ends before its command says so" {
	recorded window
	contains "$stderr" 'The watch ended before the command did'
}

@test "what a provider refuses by itself is said to be out of sight" {
	recorded provider 3
	json_is '[.failures, (.notes[] | test("A provider refuses"))]' '[[],true]' "$RECORDS/provider.json"
	failures_of mlx5 no-grh
	same "$output" '[]'
}

@test "rdma_cm's events are laid to the call that led to them" {
	failures_of rxe0 no-peer
	json_is '.[] | [.cause, .verb, .errno_name]' '["route","rdma_resolve_addr","ETIMEDOUT"]'
	failures_of rxe0 no-listener
	json_is '.[] | [.verb, (.text | test("with status 8"))]' '["rdma_connect",true]'
}

@test "root is told that only privilege let it pin so much" {
	failures_of rxe0 privileged
	same "$output" '[]'
	contains "$(jq -r '.notes[]' "$RECORDS/causes.json")" 'memlock of 8.0 MiB, which only CAP_IPC_LOCK allowed'
}

@test "rping, ib_write_bw, libfabric and others that succeed give no failure" {
	recorded healthy
	contains "$output" 'rdma-ping-2'
	contains "$output" 'BW average'
	json_is '[.method, .failures, (.notes[] | test("^rdma_bind_addr found no"))]' '["trace",[],true]' "$RECORDS/healthy.json"
	nothing_is_lost healthy.json
}

@test "a probe that misses an interrupt's call has lost nothing of a verb" {
	[ "$LAB_KERNEL" = 6.1 ] || skip "later kernels' soft-RoCE has no tasklets"
	recorded busy
	contains "$output" gid_in
	json_is '[.failures, .lost_events]' '[[],0]' "$RECORDS/busy.json"
}

@test "the table goes to standard error, and --user meets memlock" {
	recorded table
	same "$output" 'after 0: Cannot allocate memory'
	contains "$stderr" 'reg_mr of 6.0 MiB: memlock is 8.0 MiB, 3.0 MiB pinned'
}

@test "--pid sees that process's children alone, and Ctrl-C leaves nothing attached" {
	recorded interrupted
	json_is '[.failures[].cause]' '["bad-address"]'
	recorded while-watching
	contains "$output" ib_uverbs_ioctl
	recorded after-interrupt
	same "$output" ''
}

@test "the next run sweeps what SIGKILL left, and no probe of another" {
	recorded killed 137
	recorded after-kill
	contains "$output" ib_uverbs_ioctl
	recorded next
	recorded after-next
	same "$output" 'p:neighbour/kept do_sys_openat2'
}

@test "after each fix, the same program succeeds" {
	local cause
	for cause in memory-cgroup cgroup-objects cgroup-handles map-count-fork; do
		recorded fix-$cause
	done
	for cause in memory-cgroup cgroup-{objects,handles} map-count-fork pin-{read-only,file,short-file} \
		gid-{empty,family} max-cqe kernel-memory; do
		recorded "retry-$cause" 1
		contains "$output" Success
	done
	recorded fix-no-neighbour
	contains "$output" '192.0.2.77 dev eth0'
}

@test "the kernel complains of nothing but the memory that was asked for" {
	recorded complaints any
	run -1 grep -E 'WARNING:|BUG:|Oops' "$RECORDS/complaints.out"
}
