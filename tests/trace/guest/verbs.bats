#!/usr/bin/env bats
# `trace verbs` on soft-RoCE and the real mlx5, against what the programs and the driver count.
# kernels: 6.1 6.12 newest
# shellcheck disable=SC2016,SC2154

load ../../helpers
load ../../lab/lab

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=1024,on-demand=1)
	boot -a "$TASK_STORAGE" -c 2 -T verbs.bash -- "${cards[@]}"
}

# verb_is FILE COMMAND VERB FILTER EXPECTED
verb_is() {
	json_is "[.verbs[] | select(.command == \"$2\" and .verb == \"$3\") | $4]" "$5" "$RECORDS/$1"
}

@test "a command's calls and bytes are exact, and its status is passed on" {
	local registering undoing
	recorded job 7
	read -r registering undoing <"$RECORDS/register.ns"
	verb_is job.json verbs-load reg_mr '.pid, .device, .calls, .errors, .bytes' \
		"[$(<"$RECORDS/register.pid"),\"rxe0\",50,0,$((50 << 20))]"
	verb_is job.json verbs-load reg_mr ".total_ns | 0 < . and . < $registering" '[true]'
	verb_is job.json verbs-load dereg_mr ".calls, .bytes, .total_ns < $undoing" '[50,null,true]'
	json_is 'all(.totals[]; .calls == ([.histogram[].count] | add) and .p50_ns <= .p99_ns and
		.p99_ns <= .max_ns and .max_ns <= .total_ns)' true "$RECORDS/job.json"
	valid_json trace-verbs "$RECORDS"/{job.json,daemon.json,stall.out}
}

@test "a region of the whole address space adds no bytes" {
	recorded implicit
	verb_is implicit.json hold-regions reg_mr '.calls, .errors, .bytes' '[1,0,0]'
}

@test "with 64 threads asleep in a verb, no exit is lost" {
	recorded job 7
	verb_is job.json verbs-load create_ah '.calls, .errors' '[64,64]'
	json_is .unfinished_calls 0 "$RECORDS/job.json"
	nothing_is_lost job.json
	recorded stall
	json_is '[(.verbs[] | [.device, .verb, .calls]), .unfinished_calls]' '[["mlx5_0","alloc_pd",64],0]'
}

@test "calls beyond the 4,096 that can be followed are counted as lost" {
	recorded crowd
	verb_is crowd.out verbs-load alloc_pd .calls '[4096]'
	# Each of the four loses the verb's return and that of its firmware command.
	json_is '[.unfinished_calls, .lost_events >= 8]' '[4,true]'
}

@test "rdma_cm is seen, though its module came later, and its idle wait is listed last" {
	recorded cm-loaded 1
	verb_is job.json rping rdma_connect '.calls, .device' '[1,null]'
	verb_is job.json rping rdma_listen .calls '[1]'
	json_is '.totals[-1].verb' rdma_get_cm_event "$RECORDS/job.json"
}

# The threads know their whole time, and debugfs knows firmware's.
@test "in a stall, the queue's share of the time is within 10% of the truth" {
	local truth
	recorded stall
	truth=$(cat "$RECORDS"/{debugfs.before,debugfs.after,threads.ns} |
		jq -s '1 - (.[2] * .[3] - .[0] * .[1]) / .[4]')
	output=$(jq --argjson truth "$truth" '.firmware[] | select(.command == "ALLOC_PD") |
		{ calls, $truth, share: (.wait_ns / (.wait_ns + .service_ns)) }' <<<"$output")
	echo "$output"
	json_is '[.calls, (.share / .truth - 1 | fabs) < 0.1]' '[64,true]'
}

@test "diff puts the stalled verb and command first" {
	recorded calm
	run -0 rdmacost diff --json "$RECORDS"/{calm,stall}.out
	json_is '[.verbs[0].verb, .firmware[0].command, .firmware[0].calls.after]' '["alloc_pd","ALLOC_PD",64]'
}

@test "--cgroup sees what is below it alone, and posting and polling make no call" {
	recorded cgroup
	output=$(jq -s . <<<"$output")
	json_is '.[-1].totals | [(map(.device) | unique), map(select(.verb | test("post|poll")))]' '[["mlx5_0"],[]]'
	json_is '[.[:-1][] | select(.verb == "reg_mr") | .bytes >= 1048576]' '[true,true,true]'
	json_is '([.[-1].totals[].calls] | add) == length - 1' true
	json_is '[.[:-1][] | select(.errno > 0) | .routine] | unique' '[true]'
	head -n 1 "$RECORDS/cgroup.out" >"$BATS_TEST_TMPDIR/event"
	valid_json trace-verbs-event "$BATS_TEST_TMPDIR/event"
}

@test "a daemon that has left its parent is seen, under the pid that we know it by" {
	recorded daemon
	verb_is daemon.json verbs-load query_port '.calls, .pid > 1' '[7,true]'
}

@test "the table has refusals, unfinished calls, a histogram, and names as text" {
	recorded host
	output=$(tr -s ' ' <<<"$output")
	contains "$output" 'Calls that had not ended: 1.'
	contains "$output" 'mlx5_0 alloc_pd 1 1 '
	contains "$output" ' ALLOC_PD 1 1 '
	contains "$output" 'rxe0 reg_mr 4 0 4.0 MiB'
	contains "$output" 'No space left on device (routine)'
	contains "$output" 'Time of reg_mr on rxe0'
	contains "$output" 'odd\x1b[1mname'
	lacks "$output" $'\e'
}

@test "a quiet host and a lack of root are said, and no probe stays, even after a broken pipe" {
	recorded quiet
	contains "$output" 'No verb entered the kernel'
	recorded nobody 1
	contains "$stderr" 'BPF needs root'
	recorded pipe
	same "${output##*$'\n'}" 141
	recorded probes
	same "$output" ''
}
