#!/usr/bin/env bats
# The real executables, over fake_verbs.c and faults.c.

load ../helpers
load ../report/tree

setup() {
	local preloads=$RDMACOST_BUILD/tests/bench
	[ -f "$preloads/faults.so" ] || skip "built without libibverbs"
	cd "$BATS_TEST_TMPDIR" || return
	export FAULT_FILE=$PWD/fault FAULT_DEVICE=fake2
	FAKE=(env "LD_PRELOAD=$preloads/faults.so:$preloads/fake_verbs.so"
		"ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
	BENCH=("${FAKE[@]}" rdmacost bench mr --yes --count 10)
}

eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || flunk "gave up waiting for: $*" || return
		sleep 0.05
	done
}

# Whether every process that has this test's environment, and is part of rdmacost, has ended.
all_ended() {
	local pid
	for pid in $(pgrep ^rdmacost); do
		! grep -qszxF "FAULT_FILE=$FAULT_FILE" "/proc/$pid/environ" || return
	done
}

# in_guest ID...: gives the devices those PCI IDs of mlx4's, in a sysfs that only BENCH sees.
in_guest() {
	local ids=("$@") i
	unshare --map-root-user --mount true || skip "user namespaces are forbidden"
	machine "$PWD/guest"
	for i in "${!ids[@]}"; do
		pci "0000:00:1$i.0" mlx4_core 0x15b3 "${ids[i]}"
		rdma "0000:00:1$i.0" "fake$i" DOWN
	done
	# shellcheck disable=SC2016
	BENCH=(unshare --map-root-user --mount sh -c 'mount --bind guest/sys /sys && exec "$@"' -
		"${BENCH[@]}")
}

as_vfs() {
	in_guest 0x1004 0x1004 0x1004 0x1004
}

with_mpi() {
	[ -x "$RDMACOST_BUILD/src/bench/programs/rdmacost-bench-mpi" ] || skip "built without MPI"
	# Open MPI does not free all that it allocates.
	FAKE[2]+=:detect_leaks=0
	RANK=("${FAKE[@]}" rdmacost bench mr --mpi --count 10 --runs 3)
	MPIRUN=(timeout 120 mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none
		--mca pml ob1 --mca btl "self,vader" --mca mpi_yield_when_idle 1)
}

@test "workers are spread over the devices, and every call is counted" {
	RDMAV_FORK_SAFE=1 run -0 --separate-stderr "${BENCH[@]}" --procs 10 --runs 2 --json
	json_is '[.phases[].devices | map(.calls)] | unique' '[[30,30,20,20]]'
	json_is '[.phases[] | [.histogram[].count] | add]' '[200,200]'
	json_is '.hosts[0] | [.workers, .variables.RDMAV_FORK_SAFE, .page_size]' "[10,\"1\",$(getconf PAGESIZE)]"
}

@test "a worker's clock stops before the barrier, so a delay stays on its device" {
	as_vfs
	FAULT=delay run -0 --separate-stderr "${BENCH[@]}" --procs 4 --json
	json_is '.phases[0] | [.verdict, .slowest]' '["unfair","fake2"]'
	json_is '.phases[0].devices | map(.mean_ms >= 500)' '[false,false,true,false]'
	json_is '.phases[0].devices[2] | .p50_ns > 49e6 and .calls_per_second <= 20' true
}

@test "failed calls are counted and explained, and withhold the verdict" {
	as_vfs
	FAULT=fail run -1 "${BENCH[@]}" --procs 4 --runs 3
	contains "$output" "3 reg_mr calls on fake2: Cannot allocate memory. Likely cause: the memlock limit"
	FAULT=fail run -1 --separate-stderr "${BENCH[@]}" --procs 4 --runs 3 --json
	json_is '[.phases[] | [.calls, .errors, .verdict]]' '[[40,3,"unknown"],[39,0,"unknown"]]'
	valid_json bench <(echo "$output")
}

@test "a sweep registers what it says" {
	FAULT=log run -0 "${BENCH[@]}" --device fake2 --procs 1 --runs 1 --size 4K..12K --touch yes,no
	same "$(uniq -c fault | xargs)" \
		"10 4096 resident 10 8192 resident 10 12288 resident 10 4096 fresh 10 8192 fresh 10 12288 fresh"
	contains "$output" "PAGES TOUCHED SIZE REG REG S/GIB DEREG DEREG S/GIB"
	run -0 --separate-stderr "${BENCH[@]}" --size 64K --json
	json_is '.phases[0] | .seconds_per_gib / (.mean_ns * 16384 / 1e9) * 1000 | round' 1000
}

@test "a sweep gives its summary, and the devices' tables only with -v or after failures" {
	as_vfs
	FAULT=delay run -0 --separate-stderr "${BENCH[@]}" --procs 4 --count 2 --size 4K,8K
	[[ ${lines[0]} == *', in '*'reg_mr, '[48]'.0 KiB, small pages, touched.' ]]
	contains "$output" "DEREG S/GIB SPREAD"
	lacks "$output" DEVICE
	run -0 --separate-stderr "${BENCH[@]}" --size 4K,8K -v
	same "$(grep -oE '^(PAGES|DEVICE)' <<<"$output" | xargs)" "PAGES DEVICE DEVICE DEVICE DEVICE"
	FAULT=fail run -1 "${BENCH[@]}" --size 4K,8K
	contains "$output" "reg_mr calls on fake2: Cannot allocate memory"
}

@test "what cannot work is caught before the start" {
	FAKE_NO_DEVICES=1 run -1 "${BENCH[@]}"
	contains "$output" "no RDMA device"
	run -2 "${BENCH[@]}" --device fake0,fake1 --procs 1
	contains "$output" "2 devices need as many workers"
	run -1 "${FAKE[@]}" rdmacost bench pd --yes --count 50000
	contains "$output" "has a limit of 100000 (max_pd), but its workers need 4 x 50000"
	FAULT=log run -1 "${BENCH[@]}" --size 1T
	FAULT=log run -1 "${BENCH[@]}" --write missing/result
	[ ! -e fault ]
}

@test "a device whose users cannot be seen needs --yes" {
	run -3 "${FAKE[@]}" rdmacost bench pd
	contains "$output" "fake0 may be in use"
}

@test "a worker that dies ends the run, and the old result stays" {
	echo old >result
	FAULT=die run -1 "${BENCH[@]}" --write result
	contains "$output" "on fake2 was killed by signal 9"
	same "$(cat result*)" old
	all_ended
}

@test "a signal leaves no process" {
	for signal in INT:130 TERM:143 KILL:137; do
		rm -f fault
		FAULT=hang "${BENCH[@]}" 3>&- &
		eventually test -s fault
		run ! all_ended
		kill "-${signal%:*}" $!
		wait $! || same $? "${signal#*:}"
		[ "$signal" = KILL:137 ] || all_ended
		eventually all_ended
	done
}

@test "not even SIGKILL leaves a temporary file" {
	mkdir out
	FAULT=hang "${BENCH[@]}" --write out/result 2>error 3>&- &
	eventually test -s fault
	kill -KILL "$(pgrep -P $!)"
	wait $! || same $? 1
	grep -q 'rdmacost-bench (pid [0-9]*) was killed by signal 9' error
	eventually all_ended
	same "$(ls -A out)" ""
}

@test "what a provider prints stays out of the result" {
	for file in - /dev/stdout; do
		FAKE_WARNS=1 run -0 --separate-stderr "${BENCH[@]}" --json --write $file
		json_is .kind bench
		contains "$stderr" "provider warning"
	done
}

@test "a long run shows progress" {
	FAULT=hang "${BENCH[@]}" --procs 4 2>progress 3>&- &
	eventually grep -qE 'run 1 of 5, reg_mr [0-9]+%' progress
	kill $!
	wait $! || same $? 143
}

@test "MPI: ranks with other devices are another host" {
	with_mpi
	FAULT=delay run -0 --separate-stderr "${MPIRUN[@]}" -np 3 "${RANK[@]}" -y --json --device fake0,fake1 : \
		-np 1 "${RANK[@]}" -y --device fake2
	json_is '[.phases[1].devices[].calls]' '[20,10,10]'
	json_is '.phases[0].slowest' "$(uname -n)#2:fake2"
}

@test "MPI: a refusal, a disagreement and a death each end the whole job" {
	with_mpi
	run -3 "${MPIRUN[@]}" -np 1 "${RANK[@]}" -y --device fake0 : -np 1 "${RANK[@]}" --device fake1
	contains "$output" "fake1 may be in use"
	run -1 "${MPIRUN[@]}" -np 1 "${RANK[@]}" -y : -np 1 "${RANK[@]}" -y --count 11
	contains "$output" "all ranks need the same"
	FAULT=die run -1 "${MPIRUN[@]}" -np 2 "${RANK[@]}" -y --device fake1,fake2
	contains "$output" "was killed by signal 9"
	eventually all_ended
}

@test "MPI: tasks that each see a world of one fail" {
	with_mpi
	for count in SLURM_STEP_NUM_TASKS PMI_SIZE; do
		run -1 env $count=64 "${RANK[@]}" -y --write result.json
		contains "$output" "started 64 tasks, but MPI sees a world of one"
	done
	[ ! -e result.json ]
	SLURM_STEP_NUM_TASKS=8 run -0 "${MPIRUN[@]}" -np 1 "${RANK[@]}" -y
}

@test "MPI: the manual's examples run as written, under a real Slurm too" {
	with_mpi
	command -v srun >/dev/null || skip "Slurm is not installed"
	unshare --map-root-user --net true || skip "user namespaces are forbidden"
	echo 'node slots=4' >vms
	grep -hE '^(mpirun|srun) ' "$SOURCE_DIR"/{docs/bench.md,man/rdmacost-bench.1.scd} | sort -u >examples
	same "$(cut -d' ' -f1 examples | xargs)" 'mpirun srun'
	OMPI_MCA_mpi_yield_when_idle=1 run -0 timeout 120 "$BATS_TEST_DIRNAME/one-node" \
		"${FAKE[@]}" bash -e examples </dev/null
	contains "$output" '4 workers x 500 calls on 4 devices, 5 runs.'
	json_is '[.settings.procs, .phases[0].calls, .hosts[].name]' '[4,2000,"node"]' result.json
}

@test "in a guest, VFs of one type are peers, and a PF or another type is not" {
	in_guest 0x1004 0x1004 0x1002 0x1007
	run -0 --separate-stderr "${BENCH[@]}" --runs 1 --json
	json_is '.phases[0] | [.peers, .devices[].peers | .[:21]]' \
		'["VFs of type 15b3:1004","VFs of type 15b3:1004","VFs of type 15b3:1004","VFs of type 15b3:1002",null]'
	json_is '.phases[0] | [.slowest, .fastest] | sort' '["fake0","fake1"]'
}

@test "a device that sysfs does not list may be a PF, and is not judged" {
	FAULT=delay run -0 --separate-stderr "${BENCH[@]}" --procs 4 --count 2 --json
	json_is '[.verdict, .phases[0].devices[].peers] | unique' '[null,"unknown"]'
}

@test "a provider that calls exit(0) is no success" {
	FAKE_EXITS=1 run -1 "${BENCH[@]}"
	contains "$output" 'a provider or the MPI library ended the benchmark'
}
