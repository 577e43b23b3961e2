#!/usr/bin/env bats
# Headroom, and the report's findings about limits.

load ../helpers
load ../report/tree
load ../report/verdicts

A=0000:01:00.0
CGROUPS=sys/fs/cgroup
MIB=$((1 << 20))

setup() {
	machine "$BATS_TEST_TMPDIR/host"
}

teardown_file() {
	valid_json why "$BATS_FILE_TMPDIR"/*.why
}

why() {
	run -0 --separate-stderr rdmacost why --json --from "$TREE" "$@"
	echo "$output" >"$(mktemp -p "$BATS_FILE_TMPDIR" XXXXXX.why)"
}

# limit_is NAME FILTER EXPECTED
limit_is() {
	json_is "[.limits[] | select(.name == \"$1\") | $2]" "$3"
}

# placed PID PARENT CGROUP: in version 2.
placed() {
	echo "PPid:	$2" >>"$TREE/proc/$1/status"
	put "proc/$1/cgroup" "0::$3"
	put "$CGROUPS$3/cgroup.controllers" 'memory rdma'
}

# A job with a limit of each kind, most of them on its cgroup's parent.
confined_job() {
	process 7 solver 6144 $((8 * MIB))
	placed 7 1 /secret.slice/secret.service
	put proc/sys/vm/max_map_count 10
	put proc/7/maps "$(printf '7f00-7f01 rw-p 0 00:00 0 /secret\n%.0s' {1..8})
ffff-ffff --xp 0 00:00 0 [vsyscall]"
	put $CGROUPS/secret.slice/rdma.max $'mlx5_0 hca_handle=max hca_object=10 \nmlx5_9 hca_handle=max hca_object=max '
	put $CGROUPS/secret.slice/rdma.current 'mlx5_0 hca_handle=1 hca_object=9 '
	put $CGROUPS/secret.slice/secret.service/rdma.max 'mlx5_0 hca_handle=4 hca_object=100 '
	put $CGROUPS/secret.slice/secret.service/rdma.current 'mlx5_0 hca_handle=1 hca_object=5 '
	put $CGROUPS/secret.slice/memory.max $((100 * MIB))
	put $CGROUPS/secret.slice/memory.current $((99 * MIB))
	put $CGROUPS/secret.slice/memory.stat $'anon 1\ninactive_file '$((40 * MIB))$'\nactive_file '$((9 * MIB))
	put $CGROUPS/secret.slice/secret.service/memory.max max
	mlx5 $A 0 carrier 'ctx 1 pid=7' 'mr 4 pid=7'
}

@test "each limit is shown where least is left" {
	confined_job
	why
	limit_is memlock '.pid, .used, .limit, .tight' "[7,$((6 * MIB)),$((8 * MIB)),true]"
	limit_is map-count '.used, .limit, .tight' '[8,10,true]'
	limit_is memory-cgroup '.cgroup, .used, .limit, .tight' "[\"/secret.slice\",$((50 * MIB)),$((100 * MIB)),false]"
	limit_is rdma-cgroup '[.resource, .cgroup, .used, .limit]' \
		'[["hca_handle","/secret.slice/secret.service",1,4],["hca_object","/secret.slice",9,10]]'
	local all=$output
	why --pid 7
	same "$output" "$all"
	run -0 rdmacost why --from "$TREE"
	contains "$output" 'solver (pid 7) memlock 6.0 MiB 8.0 MiB 2.0 MiB VmPin'
	contains "$output" 'comes from the systemd unit secret.service'
	contains "$output" "echo 'mlx5_0 hca_object=20' | tee /sys/fs/cgroup/secret.slice/rdma.max"
}

@test "version 1 has a hierarchy for each controller" {
	process 7 solver
	put proc/7/cgroup $'9:rdma:/a\n4:memory:/slurm/uid_5/job_6\n1:name=systemd:/b\n0::/b'
	put $CGROUPS/rdma/a/rdma.max 'mlx5_0 hca_handle=2 hca_object=max'
	put $CGROUPS/rdma/a/rdma.current 'mlx5_0 hca_handle=2 hca_object=7'
	put $CGROUPS/memory/slurm/uid_5/job_6/memory.limit_in_bytes 9223372036854771712
	put $CGROUPS/memory/slurm/uid_5/memory.limit_in_bytes 8192
	put $CGROUPS/memory/slurm/uid_5/memory.usage_in_bytes 4096
	put $CGROUPS/memory/slurm/uid_5/memory.stat $'inactive_file 1\ntotal_inactive_file 96'
	why --pid 7
	limit_is rdma-cgroup '.cgroup, .used, .limit' '["/a",2,2]'
	limit_is memory-cgroup '.cgroup, .used, .limit' '["/slurm/uid_5",4000,8192]'
}

@test "a limit that cannot be seen is unknown, and one that is not set is none" {
	process 7 seen
	placed 7 1 /a
	process 8 unmounted
	put proc/8/cgroup 0::/b
	process 9 outside
	put proc/9/cgroup 0::/../c
	mlx5 $A 0 carrier 'ctx 1 pid='{7..9}
	why
	limit_is rdma-cgroup '.unlimited' '[true,null,null]'
	limit_is memory-cgroup '.unknown' '[null,"its cgroup is not mounted here","its cgroup is outside this cgroup namespace"]'
	limit_is map-count '.used' '[null,null,null]'
	limit_is device-limit 'select(.resource == "qp") | .used, .limit, .unlimited' '[1,null,null]'
}

# origin_is CGROUP PARENT_NAME PARENT_LIMIT PARENT_CGROUP TEXT FIX
origin_is() {
	process 7 solver 0 65536
	placed 7 6 "$1"
	process 6 "$2" 0 "$3"
	placed 6 0 "$4"
	why --pid 7
	contains "$(jq -r '.limits[0].origin' <<<"$output")" "$5"
	contains "$(jq -r '.limits[0].fix' <<<"$output")" "$6"
}

@test "a memlock limit is traced to whoever set it" {
	local id session=/user.slice/session-3.scope
	id=$(printf 'ab%.0s' {1..32})
	origin_is /system.slice/a.service systemd 999 /init.scope 'unit a.service' LimitMEMLOCK=infinity
	origin_is /system.slice/a.service bash 999 /system.slice/a.service 'below bash (pid 6)' 'ulimit -l'
	origin_is /system.slice/slurmstepd.scope/job_9/step_0 slurmstepd 999 /x 'Slurm, for job 9' PropagateResourceLimitsExcept
	origin_is /system.slice/slurmd.service slurmstepd 999 /system.slice/slurmd.service Slurm slurmd.service
	origin_is "/system.slice/docker-$id.scope" containerd-shim 999 /x 'container abababababab' '--ulimit memlock=-1'
	origin_is "/kubepods/pod${id::32}/$id" containerd-shim 999 /x "pod ${id::32}" IPC_LOCK
	origin_is $session bash 65536 $session 'login shell' limits.conf
	origin_is / sshd 999 / 'login shell: a ulimit in it or in its profile, or else pam_limits' limits.conf
	origin_is / init 65536 / 'has it from init (pid 6)' 'ulimit -l unlimited'
}

@test "ancestors that form a loop end the search" {
	process 7 solver 0 65536
	placed 7 7 /
	why --pid 7
}

@test "CAP_IPC_LOCK lifts memlock, but not in a user namespace" {
	process 7 capable 9999 65536 0000000000004000
	process 8 contained 64 65536 0000000000004000
	put proc/8/uid_map '0 100000 65536'
	mlx5 $A 0 carrier 'ctx 1 pid='{7,8}
	why
	limit_is memlock '[.unlimited, .tight]' '[[true,false],[false,true]]'
}

@test "memory that is free in CMA cannot be pinned" {
	mlx5 $A 0 carrier
	put proc/meminfo $'MemTotal: 16777216 kB\nMemFree: 9437184 kB\nMemAvailable: 9437184 kB\nActive: 0 kB\nInactive: 0 kB\nSlab: 0 kB\nCmaTotal: 0 kB\nCmaFree: 8388608 kB'
	why
	limit_is kernel-memory '.limit - .used, .tight' "[$((1024 * MIB)),true]"
	contains "$output" kho=off
}

@test "firmware's last refusal is shown with its syndrome, or said to be unknown" {
	local folder=sys/kernel/debug/mlx5/$A/commands/CREATE_MKEY
	mlx5 $A 0 carrier
	why
	contains "$output" "What firmware refused on $A is unknown"
	put $folder/failed 0
	run -0 rdmacost why --from "$TREE"
	contains "$output" 'Firmware has refused no object'
	put $folder/failed 4
	put $folder/failed_mbox_status 3
	put $folder/last_failed_mbox_status 15
	put $folder/last_failed_syndrome 0x002aac7c
	why
	json_is '.firmware[] | [.pci, .command, .count, .status, .syndrome]' "[\"$A\",\"CREATE_MKEY\",3,15,\"0x2aac7c\"]"
}

@test "of many processes the table has those nearest to a limit, and the report counts 32" {
	local pid
	put proc/sys/vm/max_map_count 1
	for pid in {101..140}; do
		process "$pid" rank "$pid" $((1024 * MIB))
		put "proc/$pid/maps" mapping
	done
	process 99 fullest 100 $((1024 * MIB))
	put proc/99/maps $'a\nb'
	mlx5 $A 0 carrier 'ctx 1 pid='{99,{101..140}}
	run -0 rdmacost why --from "$TREE"
	contains "${lines[1]}" 'fullest (pid 99)'
	contains "$output" 'Of 41 processes'
	run -0 rdmacost why -v --from "$TREE"
	same "$(grep -c '^rank ' <<<"$output")" 40
	report
	json_is '[.findings[] | select(.id == "map-count-near-limit")] | length' 32
	answer mappings 'mappings count=60000'
	report
	json_is '[.findings[] | select(.id == "map-count-near-limit")] | length' 4
}

@test "the report finds each limit that is near" {
	confined_job
	report
	contains "$(finding memlock-low)" 'solver (pid 7) may pin only 8.0 MiB.'
	contains "$(finding memlock-low)" 'LimitMEMLOCK=infinity in secret.service'
	contains "$(finding map-count-near-limit)" 'has 8 of the 10 mappings'
	contains "$(finding rdma-cgroup-near-limit)" '/secret.slice holds 9 of the 10 objects'
	same "$(findings_of rdma-cgroup-near-limit)" $A
	put proc/sys/vm/max_map_count 11
	put $CGROUPS/secret.slice/rdma.current 'mlx5_0 hca_handle=1 hca_object=7'
	process 7 solver 6144 $((65 * MIB))
	report
	json_is '[.findings[] | select(.severity == "warning") | .id]' '[]'
}

@test "a low memlock is found though nothing is pinned, unless it does not bind" {
	process 7 refused 0 65536
	process 8 capable 0 65536 0000000000004000
	process 9 bystander 0 65536
	mlx5 $A 0 carrier 'ctx 1 pid='{7,8}
	report
	json_is '[.findings[] | select(.id == "memlock-low") | .command]' '["prlimit --memlock=unlimited --pid 7"]'
}

@test "a cgroup's name stays one word in the command that raises its limit" {
	process 7 solver
	# shellcheck disable=SC2016
	local name='/a $(b)'
	placed 7 1 "$name"
	put "$CGROUPS$name/rdma.max" 'mlx5_0 hca_handle=1 hca_object=max'
	put "$CGROUPS$name/rdma.current" 'mlx5_0 hca_handle=1 hca_object=0'
	mlx5 $A 0 carrier 'ctx 1 pid=7'
	why
	limit_is rdma-cgroup .command "[\"echo 'mlx5_0 hca_handle=2' | tee '/$CGROUPS$name/rdma.max'\"]"
}

@test "an archive, a snapshot and a redacted one keep the figures, and the last no name" {
	local figures='[.limits[] | [.name, .used, .limit, .unlimited]]' expected saved=$BATS_TEST_TMPDIR/saved
	confined_job
	why
	expected=$(jq -c "$figures" <<<"$output")
	tar -C "$TREE" -czf "$saved.tar.gz" .
	rdmacost snapshot --from "$TREE" "$saved.whole"
	rdmacost snapshot --from "$TREE" --redact "$saved.redacted"
	for TREE in "$saved".*; do
		why
		json_is "$figures" "$expected"
	done
	run -1 grep -e secret -e solver "$saved.redacted"
}

@test "a process that is not there is an error" {
	run -2 rdmacost why --from "$TREE" --pid 7
	contains "$output" 'the capture does not hold process 7'
	run -2 rdmacost why --pid 2147483647
	contains "$output" 'there is no process 2147483647'
	run -2 rdmacost why --pid 2147483647 --seconds 1
}
