#!/usr/bin/env bats
# Headroom on the real mlx5 driver, and each command that raises a limit or decides a cause.
# kernels: 6.12 newest
# shellcheck disable=SC2154

load ../../helpers
load ../../lab/lab

setup_file() {
	mapfile -t cards < <(card 1 connectx pages=4096 pages=4096,link=1)
	boot -t 400 limits.bash -- "${cards[@]}"
}

# limit_is NAME FILTER EXPECTED
limit_is() {
	json_is "[.limits[] | select(.name == \"$1\") | $2]" "$3"
}

warnings() {
	json_is '[.findings[].id | select(test("memlock|near-limit"))] | sort | join(" ")' "$1"
}

@test "without root, a job's own figures are the kernel's" {
	local mappings pinned objects
	recorded truth
	{ read -r mappings && read -r pinned; } <"$RECORDS/truth.out"
	objects=$(<"$RECORDS/objects.out")
	recorded own
	limit_is memlock '.used, .limit, .unlimited' "[$pinned,$((8 << 20)),false]"
	limit_is map-count .used "[$mappings]"
	limit_is rdma-cgroup '.cgroup, .resource, .used, .limit' "[\"/job\",\"hca_object\",$objects,$objects]"
	limit_is memory-cgroup ".cgroup, .used >= $((5 << 20)), .tight" '["/job",true,true]'
	valid_json why "$RECORDS"/{own,others,all,firmware,version-1,unit}.out "$RECORDS/untraced.json"
}

@test "another user's mappings are unknown" {
	recorded others
	limit_is map-count '.used, .unknown' '[null,"needs root"]'
}

@test "a bare why finds the job, and so does a redacted snapshot" {
	local figures='[.limits[] | select(.name | test("memlock|map|rdma")) | [.used, .limit]]' live
	recorded own
	live=$(jq -c "$figures" <<<"$output")
	recorded all
	json_is "$figures" "$live"
	run -0 rdmacost why --json --from "$RECORDS/redacted.snapshot"
	json_is "$figures" "$live"
	run -1 grep -e /job -e hold-verbs "$RECORDS/redacted.snapshot"
}

@test "the newest kernel tells a device's maxima and a cgroup's refusals" {
	local expected='[false,null]'
	recorded refused 2
	[ "$LAB_KERNEL" != newest ] || expected="[true,$(<"$RECORDS/max-qp.out")]"
	recorded own
	json_is '[(.limits[] | select(.name == "rdma-cgroup") | .refusals > 0),
		last(.limits[] | select(.resource == "qp") | .limit)]' "$expected"
}

@test "version 1 of cgroups is read" {
	recorded version-1
	limit_is rdma-cgroup '.cgroup, .resource, .used, .limit' '["/old","hca_handle",1,1]'
}

@test "the advice lets a job that was at three limits register as much again" {
	recorded report
	warnings 'memlock-low rdma-cgroup-near-limit'
	recorded raise-memlock
	recorded raise-objects
	recorded raise-memory
	recorded raised
	warnings ''
}

@test "the advice raises the limit on mappings" {
	recorded mappings
	warnings map-count-near-limit
	recorded raise-mappings
	recorded mappings-raised
	warnings ''
}

@test "firmware's refusal is shown after the job has gone" {
	recorded over-limit 1
	recorded firmware
	json_is '[.firmware[] | .pci, .command, .count, .status, .syndrome != "0x0"]' '["0000:01:00.1","CREATE_QP",1,8,true]'
	recorded firmware-unprivileged
	contains "$output" 'is unknown: it needs root'
	run -0 rdmacost why --json --log "$RECORDS/over-limit.err"
	json_is '.failures[] | [.verb, (.candidates | index("firmware") != null)]' '["create_qp",true]'
}

@test "each command that decides a candidate runs" {
	local check number=0
	recorded own
	while read -r check; do
		# This host has no GPU's module, which is the answer.
		recorded "check-$((++number))" "$([[ $check == *peermem* ]] && echo 1 || echo 0)"
		[[ $check == *peermem* || $output ]] || flunk "no output: $check"
	done <"$RECORDS/checks"
	same $number 7
}

@test "--user drops root, with BPF and without" {
	recorded user
	same "$output" $'65534\n65534\nCapEff:\t0000000000000000'
	recorded untraced 1
	contains "$stderr" 'this kernel has no BTF'
	contains "$stderr" 'ibv_reg_mr: Cannot allocate memory'
	json_is '.limits[0] | [.name, .limit, .unlimited, .tight]' '["memlock",1048576,false,true]' "$RECORDS/untraced.json"
}

@test "a unit's limit is traced to it, and LimitMEMLOCK=infinity lifts it" {
	recorded unit
	limit_is memlock '.limit, .origin' '[65536,"the systemd unit job.service"]'
	contains "$output" 'LimitMEMLOCK=infinity in job.service'
	recorded unit-raised
	limit_is memlock '.limit, .unlimited' '[null,true]'
}
