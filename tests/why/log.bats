#!/usr/bin/env bats
# `why --log`

load ../helpers

JOB=$BATS_TEST_DIRNAME/samples/job.log
REFUSED='ibv_reg_mr failed: Cannot allocate memory'

# read_lines LINE...
read_lines() {
	run -0 --separate-stderr rdmacost why --json --log - < <(printf '%s\n' "$@")
}

@test "each wording gives its verb, its errno and the likeliest cause" {
	local expected message number=0
	while IFS='|' read -r expected message; do
		echo "$expected" >>"$BATS_TEST_TMPDIR/expected"
		number=$((number + 1))
		rdmacost why --json --log - <<<"$message" >"$BATS_TEST_TMPDIR/$((100 + number)).json"
	done < <(grep -v '^#' "$BATS_TEST_DIRNAME/samples/wordings.txt")
	[ $number -gt 50 ]
	jq -r '[.failures[] | .verb, .errno_name, .candidates[0] | . // "-"] | join(" ")' \
		"$BATS_TEST_TMPDIR"/*.json | diff "$BATS_TEST_TMPDIR/expected" -
	valid_json why "$BATS_TEST_TMPDIR"/*.json
}

@test "a job's log gives each kind of failure once" {
	run -0 rdmacost why --json --log "$JOB"
	json_is '.failures[] | [.verb, .errno, .count, .pid, .device, .cause]' \
		'["reg_mr",12,2,null,null,"unknown"]
["create_ah",110,1,5200,"mlx5_1","unknown"]
["create_cq",12,1,null,null,"unknown"]
["reg_mr",11,1,4101,"0000:41:00.0","firmware"]'
	json_is '[.failures[] | .candidates == [.checks[].cause]] | all' true
	json_is '[.method, .limits, .lost_events]' '["log",[],null]'
	run -0 rdmacost why --log "$JOB"
	contains "$output" 'reg_mr failed 2 times with ENOMEM: cause unknown Line 4:'
	contains "$output" '1. memlock: the process may not pin so much memory.'
	contains "$output" 'rdmacost why --pid PID'
	contains "$output" 'syndrome (0x2aac7c)'
}

@test "an errno is taken from a wrapped line, and not from a later message" {
	read_lines 'Call to ibv_reg_mr failed with error' 'Bad address'
	json_is '.failures[].errno' 14
	read_lines 'Call to ibv_reg_mr failed' 'exiting' 'open: Permission denied'
	json_is '.failures[].errno' null
}

@test "a label, or the same rank's tag, may stand before it" {
	local tag line
	for tag in '' '[1,0]<stderr>: ' '0: '; do
		for line in 'Error code: 14 (Bad address)' '14 (Bad address)' '[Errno 14] Bad address' 'errno=14, Bad address' \
			'Error: Bad address' 'Bad address'; do
			read_lines "${tag}ibv_reg_mr failed" "$tag$line"
			json_is '.failures[].errno_name' EFAULT
		done
	done
}

@test "an errno is not taken from another's message on the next line" {
	local tags
	for tags in 'node1:10:11 [0] NCCL WARN |node2:20:21 [0] NCCL WARN socketProgress: ' '3: |7: ' '3: |104: ' '12: |1: ' \
		'[1,0]<stderr>: |[1,5]<stderr>: ' '|10.0.0.5:22: ' '|2024-01-01 10:00:00 ERROR '; do
		read_lines "${tags%|*}Call to ibv_create_qp failed" "${tags#*|}Connection reset by peer"
		json_is '.failures[] | [.verb, .errno, .candidates[0]]' '["create_qp",null,"memlock"]'
	done
}

@test "the kernel's other lines reorder the candidates, and decide nothing" {
	read_lines "$REFUSED" 'Memory cgroup out of memory: Killed process 77 (solver)'
	json_is '.failures[] | [.cause, .candidates[0]]' '["unknown","memory-cgroup"]'
	contains "$output" 'Line 2 points to memory-cgroup'
	read_lines 'solver: vmalloc error: size 4096' 'ibv_reg_mr failed: Bad address'
	json_is '.failures[].candidates' '["gpu-memory","bad-address"]'
}

@test "a log with no failed verb says so" {
	run -0 rdmacost why --log "$SOURCE_DIR/tests/iommu/samples/dmesg.txt"
	same "$output" 'No line of the log tells of a failed verb.'
	run -0 rdmacost why --log /dev/null
	contains "$output" 'The log is empty'
	read_lines 'RuntimeError: NCCL error: unhandled system error'
	json_is .failures '[]'
	contains "$output" NCCL_DEBUG=WARN
}

@test "what is left out of a log is counted" {
	read_lines "$(printf '%0200000d' 0) $REFUSED" "$REFUSED"
	json_is '.failures[].text' "Line 2: \"$REFUSED\"."
	json_is '.notes[]' 'Of 1 line, only the first 4096 bytes were read.'
	read_lines "mlx5_"{1..300}": $REFUSED"
	json_is '[(.failures | length), .notes[]]' '[256,"Beyond the first 256 kinds of failure, 44 lines are left out."]'
}

@test "a log's text stays text" {
	run -0 rdmacost why --log - < <(printf 'started\nibv_reg_mr \a\xff failed: Bad address')
	contains "$output" 'ibv_reg_mr \x07\xff failed'
}

@test "a log that cannot be read is an error that names it" {
	run -2 rdmacost why --log /no/such/log
	contains "$output" '/no/such/log: cannot open it'
	run -2 rdmacost why --log "$BATS_TEST_TMPDIR"
}
