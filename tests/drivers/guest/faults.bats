#!/usr/bin/env bats
# kernels: 6.1 6.12 newest
# The real mlx5 when it hangs or fails, and what a new probe loses.

load checks

RINGS='(.functions[1].netdevs[0].ring_bytes // 0)'

setup_file() {
	mapfile -t cards < <(card 1 connectx pages=8192 pages=4096,link=1)
	boot -c 2 faults.bash -- "${cards[@]}"
}

# method_is NAME METHOD: of the first function's figure.
method_is() {
	recorded "$1"
	json_is '.functions[0].memory.method' "$2"
}

@test "while an unbind is stuck the function is not parked, and its pages count as held" {
	recorded stuck 5
	printed stuck-pages 8192
	recorded stuck-report
	json_is "$(at "$A0") | [.parked, .memory.bytes / 4096]" '[null,8192]'
	json_is "(.totals.known_bytes - $RINGS) / 4096" 12288
	use_is "$A0" unknown unknown rdma-unbinding
	recorded stuck-plan 3
	guards_are "$A0" stuck
}

@test "once it has returned, the function is parked" {
	recorded unstuck-report
	json_is "[.functions[0].parked, (.totals.known_bytes - $RINGS) / 4096]" '["function",4096]'
}

@test "a probe that fails exits 1, and the advised restore then works" {
	recorded probe-fails 1
	json_is '.steps[0].result' failed
	obeyed probe-works 'rdmacost restore --all'
	printed probe-pages 8192
}

@test "a probe that outlasts the timeout gets its settings from the next restore" {
	recorded slow-probe 5
	done_are slow-probe-again "$A0"
	printed slow-probe-settings $'0x1003\n1400'
}

@test "restore names the rings that it has reset, and their measurement lapses" {
	done_are large "$A0"
	done_are large-restore "$A0"
	json_is '.steps[0].differences[]' 'eth0 queues: was channels:2,rx:8192,tx:1024, is channels:2,rx:1024,tx:1024'
	method_is rings-reset "$PASSIVE_METHOD"
}

@test "measure keeps to the rings that it found, though its own rebinding resets them" {
	recorded large
	local large
	large=$(jq '.steps[0].freed_bytes' <<<"$output")
	recorded measure-large
	json_is ".functions[0].bytes - $large | fabs < 8 * $MIB" true
	contains "$output" 'only 1 of the 2 rounds count'
	method_is measured-large "$PASSIVE_METHOD"
}

@test "a measurement holds only at its own MTU and channels, in a snapshot too" {
	method_is measured measured
	method_is jumbo "$PASSIVE_METHOD"
	method_is one-channel "$PASSIVE_METHOD"
	method_is as-measured measured
	run -0 rdmacost --json --from "$RECORDS/snapshot.out"
	json_is '.functions[0] | [.memory.method, [.use.evidence[].id]]' '["measured",["rdma-no-users","no-link"]]'
}

@test "rings do cost memory, as the finding says" {
	recorded measure
	local usual
	usual=$(jq '.functions[0].bytes' <<<"$output")
	recorded large
	json_is ".steps[0].freed_bytes > $usual + 16 * $MIB" true
}

@test "restore names a devlink parameter that it has reset, with a command that sets it again" {
	done_are roce-restore "$A0"
	contains "$output" 'devlink enable_roce: was false, is true'
	printed roce-reset true
	recorded roce-advice
	printed roce-again false
}

@test "a report names a job with 2,000 QPs without asking firmware about each" {
	recorded job
	use_is "$A1" busy busy address carrier port-active rdma-open-file rdma-process route
	contains "$(evidence "$A1" rdma-process)" 'hold-verbs (pid'
	json_is "$(at "$A1") | .rdma_devices[0].objects.qp > 2000" true
	local queries=$(($(<"$RECORDS/queries-after.out") - $(<"$RECORDS/queries-before.out")))
	echo "# QUERY_QP commands: $queries" >&3
	((queries <= 20))
	# The count does move when QPs are listed.
	(($(<"$RECORDS/queries-listed.out") >= 2000))
}

@test "the kernel has no complaint" {
	nothing_complained
}
