#!/usr/bin/env bats
# The tracer of verbs on modules that have no BTF, under lockdown.
# kernels: 6.12
# shellcheck disable=SC2154

load checks

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=1024,link=1)
	boot stripped.bash -- "${cards[@]}"
}

@test "each cause is named with no module's BTF, under integrity lockdown" {
	recorded btf
	contains "$output" vmlinux
	run -1 grep -E '^(ib_|rdma_|mlx5)' "$RECORDS/btf.out"
	recorded lockdown
	contains "$output" '[integrity]'
	causes_are_named
}

@test "so are verbs and firmware's queue timed" {
	recorded profile
	json_is '[(.totals[] | select(.verb == "reg_mr") | .bytes),
		(.firmware[] | select(.command == "ALLOC_PD") | .wait_ns > 0), .notes]' \
		"[$((3 << 20)),true,[]]" "$RECORDS/profile.json"
}

@test "under confidentiality lockdown it says so, runs the command and gives limits" {
	recorded confidential
	same "$output" 'after 0: Bad address'
	contains "$stderr" lockdown
	json_is '[.method, .limits[0].name]' '["limits","memlock"]' "$RECORDS/confidential.json"
}
