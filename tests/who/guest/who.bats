#!/usr/bin/env bats
# Jobs on the real mlx5 behind a translating IOMMU, and on soft-RoCE.
# kernels: 6.1 6.12 newest
# shellcheck disable=SC2016 # jq's variables

load ../../helpers
load ../../lab/lab

MIB=$((1 << 20))
# A job's queues are pinned too: a few pages, which this rounds away.
MIBS='def mib: if . then . / 1048576 | round else . end;'

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=2048,on-demand=1 && card 2 connectx pages=2048)
	boot -r 1536 -i intel -t 900 who.bash -- "${cards[@]}"
}

pid_of() {
	cat "$RECORDS/$1.service.pid"
}

# rows_are RECORD UNIT FIELDS EXPECTED: a line for each row of that unit.
rows_are() {
	recorded "$1"
	json_is "$MIBS .owners[] | select(.job == \"unit/$2.service\") | [$3]" "$4"
}

# noted ID EXPECTED: the cgroups that the last record has such a note on.
noted() {
	json_is "[.notes[] | select(.id == \"$1\") | .cgroup]" "$2"
}

@test "an idle host has no owner, and nothing in doubt" {
	recorded idle
	json_is '[.owners, .notes]' '[[],[]]'
}

@test "a threaded job with one buffer registered three times is one row, and comes first" {
	rows_are by-process thrice '.pid, .registered_bytes, (.pinned_bytes | mib), .objects.mr, .objects.ctx, .orphaned' \
		"[$(pid_of thrice),$((192 * MIB)),192,3,1,false]"
	json_is '[(.owners | length), .owners[0].job]' '[7,"unit/thrice.service"]'
}

@test "its cgroup has the buffer resident once" {
	rows_are by-cgroup thrice "(.resident_bytes - $((64 * MIB)) | fabs < $MIB), .resident_is_partial, .cards" '[true,false,1]'
	noted registered-repeatedly '["/thrice.service"]'
	recorded table
	contains "$output" '192.0 MiB 192.0 MiB 0 B 64.0 MiB 1 3'
	contains "$output" 'registered on one card 3 times'
}

@test "a buffer on two cards is resident once, on both" {
	rows_are by-cgroup cards '(.registered_bytes, .resident_bytes | mib), .cards' '[32,16,2]'
	rows_are one-card cards '(.registered_bytes, .resident_bytes | mib), .cards' '[16,16,1]'
	json_is '[.owners[].cgroup]' '["/cards.service","/own.service"]'
	recorded by-device
	json_is "$MIBS [.owners[] | .registered_bytes, .resident_bytes | mib]" '[262,134,18,17]'
}

@test "huge pages are charged to their cgroup, or to a row of their own" {
	rows_are by-cgroup huge '.resident_bytes, .unmapped_bytes | mib' '[12,0]'
	rows_are hugetlb hugetlb '(.registered_bytes | mib), .resident_is_partial' '[16,true]'
	json_is "$MIBS [.owners[] | select(.devices == []) | .resident_bytes | mib]" '[8]'
}

@test "memory that is pinned yet in no RSS is pointed out" {
	rows_are by-cgroup unmapped '.unmapped_bytes | mib' '[8]'
	noted pinned-unmapped '["/orphan.service","/unmapped.service"]'
}

@test "an orphan is traced to its holder" {
	rows_are by-process orphan '.pid, .orphaned, .orphaned_bytes, .kept_by' \
		"[$(pid_of orphan),true,$((32 * MIB)),[$(pid_of orphan)]]"
	rows_are by-process zombie '.pid, .orphaned' "[$(pid_of zombie),true]"
	rows_are daemon daemon '.pid, .orphaned' "[$(pid_of daemon),true]"
}

@test "without BPF a lone orphan is traced too, and several are in doubt" {
	rows_are lone-without-bpf lone '.pid, .orphaned' "[$(pid_of lone),true]"
	rows_are without-bpf orphan '.registered_bytes, .orphaned' '[null,null]'
	json_is '.owners[] | select(.pid == null) | .kept_by' "[$(pid_of thrice),$(pid_of orphan),$(pid_of zombie)]"
}

@test "without root it shows the caller's own" {
	recorded unprivileged
	json_is '[.only_uid, (.owners[] | .pid, .registered_bytes)]' "[65534,$(pid_of own),$((2 * MIB))]"
	recorded by-user
	json_is "$MIBS [.owners[] | .uid, (.registered_bytes | mib)]" '[0,278,65534,2]'
}

@test "the metrics make no QP dump, which who may" {
	recorded metrics
	same "$(<"$RECORDS/after.queries")" "$(<"$RECORDS/before.queries")"
	rows_are anyway thrice .objects.qp '[1]'
	(($(<"$RECORDS/listed.queries") > $(<"$RECORDS/after.queries")))
}

@test "the report and watch name the largest owner first" {
	recorded report
	contains "$output" "0000:01:00.0 hold-regions (pid $(pid_of thrice)) of unit/thrice.service holds"
	contains "$output" '192.0 MiB registered; hold-regions'
	recorded watch
	json_is '.owners[0] | [.name, .bytes, .growth_bytes]' "[\"/thrice.service\",$((192 * MIB)),0]" <(tail -n 1 <<<"$output")
}

@test "a snapshot gives the same figures, redacted too" {
	figures='[.owners[] | [.pids, .registered_bytes, .pinned_bytes, .resident_bytes, .unmapped_bytes, .cards, .kept_by]] | sort'
	recorded replayed
	json_is "$figures" "$(jq -c "$figures" "$RECORDS/by-cgroup.out")"
	run -0 rdmacost who --by cgroup --json --from "$RECORDS/redacted.out"
	json_is "$figures" "$(jq -c "$figures" "$RECORDS/by-cgroup.out")"
	lacks "$(<"$RECORDS/redacted.out")" thrice
	valid_json who "$RECORDS"/{by-*,without-bpf,unprivileged,hugetlb,perftest}.out
}

@test "regions that are paged on demand are shown apart, and not as pinned" {
	local figures='(.registered_bytes, .on_demand_bytes, .pinned_bytes, .resident_bytes | mib), .implicit_regions'
	rows_are unpinned paged "$figures" '[0,32,0,0,0]'
	rows_are unpinned implicit "$figures" '[0,0,0,0,1]'
	recorded unpinned-table
	contains "$output" '+all'
	recorded unpinned-metrics
	grep -qx 'rdmacost_cgroup_registered_bytes.*paged.service"} 0' <<<"$output"
}

@test "soft-RoCE does not mark those, so they are registered and unpinned" {
	[ "$LAB_KERNEL" = newest ] || skip "soft-RoCE pages on demand from Linux 6.15 on"
	rows_are soft-paged soft '.registered_bytes, .pinned_bytes, .unpinned_bytes | mib' '[16,0,16]'
}

@test "a dma-buf is not taken for pinned memory" {
	recorded unpinned
	[ -e "$RECORDS/dma-buf.service.pid" ] || skip "this kernel has no udmabuf"
	rows_are unpinned dma-buf '.registered_bytes, .on_demand_bytes, .pinned_bytes, .unpinned_bytes | mib' '[8,0,0,8]'
}

@test "a job is found on a device that was moved into its pod" {
	recorded pod-idle
	json_is '[.owners, .notes]' '[[],[]]'
	rows_are pod pod '.pid, .registered_bytes, .objects.qp, .objects.cm_id, .orphaned, .devices' \
		"[$(pid_of pod),$((24 * MIB)),1,0,false,[\"$(<"$RECORDS/moved")\"]]"
	json_is '[.notes[].id]' '["registered-repeatedly"]'
	rows_are pod node '.pid, .registered_bytes, .orphaned' "[$(pid_of node),$((2 * MIB)),false]"
	rows_are pod-by-job pod '(.resident_bytes | mib), .cards' '[8,1]'
	recorded pod-by-device
	json_is "$MIBS [.owners[] | .registered_bytes, .resident_bytes | mib]" '[24,8,2,2]'
	recorded pod-selected
	json_is '[.owners[].pid]' "[$(pid_of pod)]"
	valid_json who "$RECORDS"/pod{,-by-job,-by-device,-unprivileged}.out
}

@test "a pod's job is in the metrics, in why and in a redacted snapshot" {
	recorded pod-metrics
	contains "$output" "workload=\"unit/pod.service\"} $((24 * MIB))"
	grep -qx 'rdmacost_cgroups 2' <<<"$output"
	recorded pod-why
	json_is "[.limits[] | select(.name == \"memlock\" and .pid == $(pid_of pod)) | .tight]" '[true]'
	run -0 rdmacost who --json --from "$RECORDS/pod-redacted.out"
	json_is '[.owners[] | .pid, .registered_bytes]' "[$(pid_of pod),$((24 * MIB)),$(pid_of node),$((2 * MIB))]"
}

@test "a pod's limits are those of its own device, and the advice raises them" {
	local near='[.findings[] | select(.id == "rdma-cgroup-near-limit").function]'
	recorded pod-why
	json_is '[.limits[] | select(.name == "rdma-cgroup" and .tight) | .device, .used == .limit]' \
		"[\"$(<"$RECORDS/moved")\",true]"
	json_is '.limits[] | select(.resource == "mr" and (.device | test("@"))) | .used' 3
	recorded pod-report
	json_is "$near" '["0000:02:00.0"]'
	run -0 rdmacost --json --from "$RECORDS/pod-redacted.out"
	json_is "$near" '["0000:02:00.0"]'
	recorded pod-raise
	recorded pod-raised
	json_is "$near" '[]'
}

@test "two software devices of one name are told apart" {
	[ "$LAB_KERNEL" = newest ] || skip "names repeat from Linux 7.3 on"
	rows_are soft-pod outside '.pid, (.registered_bytes | mib), .devices[]' "[$(pid_of outside),1,\"rxe0\"]"
	rows_are soft-pod inside '.pid, (.registered_bytes | mib), (.devices[] | test("^rxe0@uverbs"))' "[$(pid_of inside),2,true]"
	recorded soft-pod-report
	json_is '[.functions[] | select(.name | test("uverbs")) | .use.rdma]' '["unknown"]'
	valid_json report "$RECORDS/soft-pod-report.out"
	run -0 rdmacost --json --from "$RECORDS/soft-pod-redacted.out"
	lacks "$output" 'a read that could show a user failed'
}

@test "a pod's device is never idle, and its job does not hold a namesake of the host's" {
	recorded pod-report
	json_is '.functions[] | select(.pci == "0000:02:00.0") | .use.rdma' unknown
	lacks "$(jq '.functions[] | select(.pci == "0000:01:00.0") | .use' <<<"$output")" "pid $(pid_of pod))"
	lacks "$(jq '.functions[] | select(.pci == "0000:01:00.0") | .use' <<<"$output")" umad
}

@test "without root, a pod's device is said to be out of sight" {
	recorded pod-unprivileged
	json_is .owners '[]'
	contains "$output" "Owners may be missing: $(<"$RECORDS/moved") is in another network namespace (needs root)"
}

@test "on rxe, ib_write_bw's bytes are those that rdma lists" {
	listed=$(jq -c 'group_by(.pid) | map([.[0].pid, (map(.mrlen) | add)])' "$RECORDS/perftest-rdma.out")
	json_is 'map(.[1] > 0)' '[true,true]' <(echo "$listed")
	recorded perftest
	json_is '[.owners[] | [.pid, .registered_bytes]] | sort' "$listed"
}

@test "100,000 regions are cut short, and VmPin is whole" {
	[ -e "$RECORDS/many.out" ] || skip "it runs on 6.12 alone"
	rows_are many many '.cut_short, .objects.mr, .pinned_bytes' "[true,32768,$((100000 << 12))]"
	rows_are many late '.registered_bytes, .pinned_bytes' "[null,$MIB]"
	recorded many-table
	contains "$output" 'rxe0 has 100001 mr, and the list was cut short'
}
