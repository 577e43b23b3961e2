#!/usr/bin/env bats

load ../helpers
load ../report/tree
load ../host/captures
load owners

IN_MIB='def mib: if . then . / 1048576 else . end;'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	three_jobs
}

# rows FIELDS EXPECTED [ARGUMENT...]
rows() {
	run -0 rdmacost who --from tree --json "${@:3}"
	json_is "$IN_MIB [.owners[] | [$1]]" "$2"
}

notes_are() {
	json_is '[.notes[] | select(.id != "unknown") | [.id, .pid // .cgroup]]' "$1"
}

@test "processes come largest first, with their job" {
	rows '.pid, .command, .uid, .job, .step, (.registered_bytes, .pinned_bytes | mib), .objects.mr, .devices' \
		'[[20,"rank0",1000,"slurm/4101","0",192,192,3,["mlx5_0"]],[21,"rank1",1000,"slurm/4101","0",32,32,2,["mlx5_0","mlx5_1"]],[10,"small",0,"unit/cache.service",null,8,8,2,["mlx5_0"]]]'
}

@test "by cgroup, user and device the same bytes are summed" {
	rows '.cgroup, .pids, (.registered_bytes, .pinned_bytes, .resident_bytes | mib), .cards' \
		"[[\"$SLURM\",[20,21],224,224,80,2],[\"/system.slice/cache.service\",[10],8,8,8,1]]" --by cgroup
	rows '.uid, (.registered_bytes, .pinned_bytes | mib)' '[[1000,224,224],[0,8,8]]' --by user
	# rank1's VmPin cannot be split between its cards.
	rows '.devices[0], (.registered_bytes, .pinned_bytes, .resident_bytes | mib)' \
		'[["mlx5_0",216,null,88],["mlx5_1",16,null,16]]' --by device
}

@test "a job's tasks are one row, with the pages of every cgroup of the job" {
	put proc/21/cgroup "0::${SLURM%0}1"
	charged "${SLURM%0}1" 16 0 "$B=16"
	charged "${SLURM%/user/*}" 4 0 "$A=4"
	job 11 loner 0 0::/plain 2
	holds 1 11 1 2
	charged /plain 2 0 "$B=2"
	rows '.job // .cgroup, .pids, (.registered_bytes, .resident_bytes | mib), .cards' \
		'[["slurm/4101",[20,21],224,100,2],["unit/cache.service",[10],8,8,1],["/plain",[11],2,2,1]]' --by job
	run -0 rdmacost who --from tree --by cgroup
	contains "$(tr -s ' \n' ' ' <<<"$output")" 'step_0. It pays for those cgroups below it'
}

@test "so are the pages that an ended job has left" {
	local task
	for task in 0 1 2; do charged /slurmstepd.scope/job_9/step_0/user/task_$task 10 10 "$A=10"; done
	rows 'select(.job == "slurm/9") | .cgroup, .step, (.resident_bytes | mib)' '[[],[null,null,30],[]]' --by job
	contains "$output" '30.0 MiB charged to slurm/9 is pinned'
}

@test "a payer of one cgroup keeps its path by job, and one above a job says so" {
	charged /system.slice/postgres.service 20 0 "$A=20"
	run -0 rdmacost who --from tree --by job --json
	json_is '.owners[] | select(.job == "unit/postgres.service") | .cgroup' /system.slice/postgres.service
	three_jobs
	charged "${SLURM%/job_*}/system" 5 0 "$A=5"
	charged "${SLURM%/job_*}" 50 0 "$A=50"
	run -0 rdmacost who --from tree --by job --json
	contains "$output" 'It pays for those cgroups below it'
}

@test "a device in a pod's network namespace may have owners" {
	machine pod
	pci "$A" mlx5_core
	mkdir "$TREE/$DEVICE/infiniband"
	run -0 rdmacost who --from pod
	contains "$output" "Owners may be missing: the RDMA device of $A"
	lacks "$output" 'No process'
	run -0 rdmacost --from pod --format prometheus
	lacks "$output" 'rdmacost_cgroups '
}

@test "a recording of a pod whose device has the name of the host's keeps them apart" {
	local sample=$BATS_TEST_DIRNAME/samples/pod.snapshot
	run -0 rdmacost who --json --by device --from "$sample"
	json_is "$IN_MIB [.owners[] | .devices[], (.registered_bytes | mib)]" '["mlx5_0@0000:02:00.0",24,"mlx5_0",2]'
	# As when only a socket keeps the namespace alive.
	sed '/device=231:193 \(pd\|kind\)=/d' "$sample" >unreached
	run -0 rdmacost who --json --from unreached
	contains "$output" 'Owners may be missing: mlx5_0@0000:02:00.0 is in another network namespace (which could not be found or entered)'
	run -0 rdmacost --from unreached --format prometheus
	lacks "$output" 'rdmacost_cgroups '
	run -0 rdmacost why --json --from unreached
	json_is '[.limits[] | select(.device // "" | test("@")).unknown | test("another network")] | unique' '[true]'
}

@test "a process whose main thread has ended has the VmPin of another" {
	local source
	thread 22 20
	mkdir -p tree/proc/20/task/{20,22}
	sed -i '/VmPin/d; /State/d; $a State:\tZ (zombie)\nThreads:\t2' tree/proc/20/status
	rdmacost snapshot --from tree --redact redacted
	for source in tree redacted; do
		run -0 rdmacost who --from $source --json
		json_is '.owners[0] | [.pid, .pinned_bytes]' "[20,$((192 * MIB))]"
	done
}

@test "every grouping obeys the schema, and a snapshot gives the same" {
	left 0 5 32
	rdmacost snapshot --from tree saved
	for by in process job cgroup user device; do
		rdmacost who --from tree --by $by --json >$by.json
		rdmacost who --from saved --by $by --json | diff - $by.json
	done
	valid_json who ./*.json
}

@test "a DEVICE keeps its owners, under any of its names" {
	for name in $B mlx5_1 eth1; do
		rows '.pid, (.registered_bytes | mib), .devices' '[[21,16,["mlx5_1"]]]' "$name"
		rows '.cgroup, (.resident_bytes | mib), .cards' "[[\"$SLURM\",16,1]]" --by cgroup "$name"
		notes_are '[]'
	done
	run -2 rdmacost who --from tree eth9
	contains "$output" eth9
}

@test "threads count as their process, in the report too" {
	thread 22 20
	answer rdma-owners "object device=mlx5_0 kind=mr count=4 pid=22 context=20 bytes=$((4 * MIB))" \
		"object device=mlx5_0 kind=mr count=1 context=20 bytes=$MIB"
	rows '.pid, .command, .objects.mr, (.registered_bytes | mib), .orphaned' \
		'[[20,"rank0",8,197,false],[21,"rank1",2,32,false],[10,"small",2,8,false]]'
	run -0 rdmacost --from tree
	lacks "$output" worker
}

@test "the report names the largest owner first, with its bytes" {
	for pid in {1..9}; do
		job "$pid" tiny 0 0::/ 3
		holds 0 "$pid" 1 3
	done
	run -0 rdmacost --from tree
	contains "$output" "$A rank0 (pid 20) of slurm/4101.0 holds 1 pd, 3 mr, 1 ctx on mlx5_0: 192.0 MiB registered; rank1"
}

@test "a pod has its names where the kubelet's logs give them" {
	uid=0f6c2d1e-3b4a-4c5d-8e7f-a1b2c3d4e5f6 id=$(printf 'ab%.0s' {1..32})
	put proc/10/cgroup "0::/kubepods.slice/kubepods-pod${uid//-/_}.slice/cri-containerd-$id.scope"
	rows 'select(.pid == 10) | .job, .pod, .container, .container_id' "[[],[],[\"pod/$uid\",null,null,\"$id\"]]"
	put "var/log/pods/ml_trainer-0_$uid/main/0.log" ''
	put "var/log/containers/trainer-0_ml_main-app-$id.log" ''
	rows '.pod, .container' '[[null,null],[null,null],["ml/trainer-0","main-app"]]'
	run -0 rdmacost who --from tree -n -o job
	same "${lines[2]}" pod/ml/trainer-0/main-app
}

@test "regions on demand, and those beyond VmPin, are not host memory" {
	job 30 paged 0 0::/paged.scope 0
	holds 1 30 3 0 on_demand_bytes=$((512 * MIB)) implicit=1
	job 31 gpu 0 0::/gpu.scope 1
	holds 1 31 1 1025
	rows 'select(.pid > 29) | .pid, (.registered_bytes, .on_demand_bytes, .unpinned_bytes, .pinned_bytes | mib), .implicit_regions' \
		'[[31,1025,0,1024,1,0],[],[30,0,512,0,0,1]]' mlx5_1
	notes_are '[["not-pinned",31]]'
	run -0 rdmacost who --from tree
	contains "$output" '0 B 0 B 512.0 MiB+all'
}

@test "a buffer registered many times is pointed out; once on each card is not" {
	rows '' '[[],[]]' --by cgroup
	notes_are "[[\"registered-repeatedly\",\"$SLURM\"]]"
	sed -i "s/bytes=$((192 * MIB))/bytes=$((64 * MIB))/" tree/queries/rdma-owners
	rows '' '[[],[]]' --by cgroup
	notes_are '[]'
}

@test "pages that no cgroup pays for get a row, and make no repeat of a single registration" {
	job 30 huge 0 0::/huge.scope 257
	holds 1 30 1 256
	charged /huge.scope 1 0 "$B=1"
	charged '' 256 0 "$B=256"
	rows '.cgroup, (.resident_bytes | mib), .resident_is_partial' \
		"[[\"/huge.scope\",1,true],[null,256,false],[\"$SLURM\",80,true],[\"/system.slice/cache.service\",8,false]]" --by cgroup
	notes_are '[["charged-elsewhere",null]]'
}

@test "memory that is pinned yet in no RSS is pointed out" {
	sed -i "/cache.service/s/unmapped=0/unmapped=$((8 * MIB))/" tree/queries/pinned-pages
	run -0 rdmacost who --from tree
	contains "$output" "8.0 MiB charged to cgroup /system.slice/cache.service is pinned, yet in no process's RSS"
}

@test "an orphan names each process that keeps it alive" {
	job 30 child 0 0::/left.scope 0
	job 31 sibling 0 0::/left.scope 0
	left 1 5 256
	answer context-files 'file device=231:193 pid='{30,31}' context=5 inherited=1'
	rows '.pid, .orphaned, (.orphaned_bytes | mib), .kept_by' '[[30,true,256,[30,31]],[21,false,0,[]]]' mlx5_1
	json_is '.notes[0].text | test("kept alive by child \\(pid 30\\), sibling \\(pid 31\\)")' true
}

@test "without the kernel's memory, one candidate is the holder and two stay in doubt" {
	job 30 child 0 0::/left.scope 0
	left 1 5 256
	answer context-files 'file device=231:193 pid='{21,30}
	rows '.pid, .orphaned, (.registered_bytes | mib)' '[[30,true,256],[21,false,16]]' mlx5_1
	job 31 other 0 0::/left.scope 0
	answer context-files 'file device=231:193 pid=31'
	rows '.pid, .orphaned, (.registered_bytes | mib), .kept_by' \
		'[[null,null,256,[30,31]],[21,false,16,[]],[30,null,null,[]],[31,null,null,[]]]' mlx5_1
	notes_are '[["owner-in-doubt",null]]'
}

@test "a list that was cut short gives lower bounds and VmPin, and never a zero" {
	sed -i '/mlx5_0 kind=mr/s/cut_short=0/cut_short=1/; /pid=10 .*kind=mr/d' tree/queries/rdma-owners
	rows '.pid, .cut_short, (.registered_bytes, .pinned_bytes | mib), .objects.mr' \
		'[[20,true,192,192,3],[21,true,32,32,2],[10,true,null,8,null]]'
	run -0 rdmacost who --from tree
	contains "$output" '>=192.0 MiB 192.0 MiB >=3'
	contains "$output" 'mlx5_0 has 100000 mr, and the list was cut short'
}

@test "where the list was cut short, the report goes by VmPin" {
	sed -i '/mlx5_0 kind=mr/s/cut_short=0/cut_short=1/; /pid=20 .*kind=mr/s/bytes=[0-9]*/bytes=4096/' tree/queries/rdma-owners
	run -0 rdmacost --from tree --json "$A"
	contains "$(jq -r '.functions[0].use.evidence[0].text' <<<"$output")" 'rank0 (pid 20)'
}

@test "what could not be read is unknown, with the reason" {
	put "sys/devices/pci0000:01:00/$A/iommu_group/type" identity
	printf '%s\n' "failed pci=$B reason=it\\x20broke" >tree/queries/pinned-pages
	rm tree/proc/10/status
	rows '.resident_bytes, (.pinned_bytes | mib), .objects.qp, .other_pd_users' '[[null,224,null,3],[null,null,null,1]]' --by cgroup
	contains "$output" 'Resident bytes are unknown: it broke'
	rm tree/queries/rdma-owners
	run -0 rdmacost who --from tree
	lacks "$output" 'No process'
	contains "$output" 'Owners may be missing'
}

@test "a saved report has no owners, and is refused" {
	rdmacost --from tree --json >report.json
	run -2 rdmacost who --from report.json
	contains "$output" 'saved report'
}

@test "an idle host says so" {
	machine idle
	mlx5 "$A" 0 carrier
	run -0 rdmacost who --from idle
	same "$output" 'No process holds an RDMA object.'
}

@test "-o picks and adds columns, and every one that --help lists works" {
	run -0 rdmacost who --from tree -n -o pid,UID,mr
	same "$(tr -s ' \n' ' ' <<<"$output")" ' 20 1000 3 21 1000 2 10 0 2 '
	run -0 rdmacost who --from tree --by user -o +pd
	contains "${lines[0]}" 'QP DEVICES PD'
	all=$(rdmacost who --help | sed '1,/^Columns/d' | awk '/^  [A-Z]/ { print $1 }' | paste -sd,)
	run -0 rdmacost who --from tree -o "$all"
	same "$(tr -s ' ' , <<<"${lines[0]}")" "$all"
	run -2 rdmacost who --from tree -o pid,bytes
	contains "$output" bytes
	run -2 rdmacost who --from tree --by queue
	contains "$output" 'process, job, cgroup, user or device'
}

@test "a name stays text" {
	put proc/10/comm $'\033]0;x\a"'
	put proc/10/cgroup $'0::/\033[2J.service'
	for by in process cgroup; do
		run -0 rdmacost who --from tree --by $by
		lacks "$output" $'\033'
		contains "$output" '\x1b[2J.service'
	done
}

@test "redaction keeps the figures and the Slurm job, and hides the names" {
	rdmacost snapshot --from tree --redact redacted
	hides redacted cache.service node_slurm rank0
	run -0 rdmacost who --from redacted --by cgroup --json
	json_is "$IN_MIB [.owners[] | [(.registered_bytes, .resident_bytes | mib), .cards]]" '[[224,80,2],[8,8,1]]'
	json_is '.owners[0].job' slurm/4101
}

@test "a sosreport gives lengths, and regions on demand" {
	saved rdma/rdma_link <<<'link mlx5_0/1 state ACTIVE physical_state LINK_UP netdev eth0'
	saved rdma/rdma_resource_show_mr_-dd <<-'PASTE'
		dev mlx5_0 mrn 4 rkey 0x1 lkey 0x1 iova 0x1000 mrlen 1048576 pdn 3 pid 7 comm a
		dev mlx5_0 mrn 5 rkey 0x2 lkey 0x2 iova 0x1000 mrlen 2097152 pdn 3 pid 7 comm a
		dev mlx5_0 mrn 6 rkey 0x3 lkey 0x3 iova 0x1000 mrlen 8388608 pdn 4 pid 8 comm b drv_odp explicit
	PASTE
	run -0 rdmacost who --from sos --json
	json_is "$IN_MIB [.owners[] | [.pid, (.registered_bytes, .on_demand_bytes | mib), .pinned_bytes]]" \
		'[[7,3,null,null],[8,null,8,null]]'
	notes_are '[["cut-short",null],["incomplete",null]]'
	# The device's count shows the list to be whole.
	saved rdma/rdma_resource <<<'0: mlx5_0: pd 2 cq 0 qp 0 cm_id 0 mr 3 ctx 2'
	run -0 rdmacost who --from sos --json
	json_is "$IN_MIB [.owners[] | [.cut_short, (.registered_bytes, .on_demand_bytes | mib)]]" '[[false,3,0],[false,0,8]]'
}

@test "a snapshot from before lengths were kept has unknown bytes" {
	machine old
	mlx5 "$A" 0 carrier 'ctx 1 pid=42' 'mr 10 pid=42'
	process 42 trainer 1024
	run -0 rdmacost who --from old --json
	json_is '[.owners[] | [.pid, .objects.mr, .registered_bytes, .pinned_bytes]]' '[[42,10,null,1048576]]'
}

@test "the sample of a snapshot with owners opens whole" {
	run -0 rdmacost who --from "$BATS_TEST_DIRNAME/samples/owners.snapshot" --by cgroup --json
	json_is '.owners[0] | [.registered_bytes, .resident_bytes, .objects.mr]' '[201326592,67121152,3]'
	json_is '[.owners[] | select(.orphaned) | .orphaned_bytes]' '[33554432,2097152]'
}
