#!/usr/bin/env bats
# Counting and sharing over the stub provider. The scenarios are in scenarios.c.

load ../helpers
load ah

@test "counting changes nothing, and foretells what sharing then does" {
	watched 0 --max-age 10000 -- scenarios twice
	same "$output" "$(scenarios twice)"
	same "$output" $'100\n100'
	counts_are 200 180 200 0
	peaks_are 100 10 100
	reported '.devices[0].if_shared | [.creates_saved, .peak_real]' '[180,10]'
	reported '.create_ns > .devices[0].if_shared.create_ns_saved and .destroy_ns > 0' true
	notes_are

	watched 0 "${SHARE[@]}" -- scenarios twice
	same "$output" $'10\n10'
	counts_are 200 180 20 0
	peaks_are 100 10 10
	reported .real_destroys 20
}

@test "handles on different PDs are not alike" {
	watched 0 "${SHARE[@]}" -- scenarios two_pds
	counts_are 2 0 2 0
}

@test "an old handle is a duplicate, but is neither shared nor counted as a saving" {
	watched 0 --share --max-age 0.01 -- scenarios age
	counts_are 2 1 2 0
	watched 0 --max-age 0.01 -- scenarios age
	reported '.devices[0].if_shared | [.creates_saved, .peak_real]' '[0,2]'
	watched 0 --share -- true
	reported .max_age_ms 1000
}

@test "a full device is named, and sharing makes room" {
	watched 0 -- scenarios exhaust
	counts_are 100 49 100 50
	reported '.devices[0].max_ah' 50
	notes_are exhausted
	watched 0 "${SHARE[@]}" -- scenarios exhaust
	counts_are 100 99 1 0
}

@test "failures keep their errno and are not cached, and a failed destroy keeps the handle" {
	scenarios failures
	for mode in --json --share; do
		watched 0 $mode --max-age 10000 -- scenarios failures
		reported '[.creates, .failures, .failed_destroys]' '[7,5,1]'
		reported '[.failures_by_errno[] | [.errno, .count]]' '[[null,1],[22,1],[110,2],[524,1]]'
	done
}

@test "mlx5 and hns are passed through unless asked, whatever udev calls them" {
	export STUB_SYSFS=$BATS_TEST_TMPDIR
	mkdir -p "$STUB_SYSFS/rocep1s0f0/device"
	for case in 2:none 3:mlx5_core 3:hns3; do
		device=${case%:*}
		ln -sfn "../../bus/pci/drivers/${case#*:}" "$STUB_SYSFS/rocep1s0f0/device/driver"
		watched 0 "${SHARE[@]}" -- scenarios twice "$device"
		counts_are 200 180 200 0
		notes_are mlx5
		watched 0 --share-mlx5 "${SHARE[@]}" -- scenarios twice "$device"
		counts_are 200 180 20 0
	done
	ln -sfn ../../bus/pci/drivers/ice "$STUB_SYSFS/rocep1s0f0/device/driver"
	watched 0 "${SHARE[@]}" -- scenarios twice 3
	counts_are 200 180 20 0
}

@test "a new PD at an old one's address gets none of its handles" {
	for way in 0 1 2; do
		watched 0 "${SHARE[@]}" -- scenarios reuse_pd $way
		same "$output" 3
		counts_are 5 2 3 0
	done
}

@test "a PD that could not be freed keeps its handles" {
	watched 0 "${SHARE[@]}" -- scenarios busy_pd
	reported .duplicates 91
}

@test "a handle made from a completion counts once, and is shared" {
	watched 0 -- scenarios from_completion
	counts_are 3 2 3 0
	watched 0 "${SHARE[@]}" -- scenarios from_completion
	same "$output" 1
	notes_are
}

@test "IBVERBS_1.0 is left alone" {
	watched 0 --share -- scenarios old_interface
	counts_are 0 0 0 0
}

@test "libibverbs is found when it is loaded with RTLD_LOCAL" {
	watched 0 "${SHARE[@]}" -- load-locally "$PROGRAMS/hold-module.so" 50
	counts_are 50 49 1 0
	notes_are
}

@test "so is a copy of libibverbs under another name" {
	cd "$BATS_TEST_TMPDIR"
	rename() {
		LC_ALL=C sed 's/libibverbs\.so\.1/libibverbs-a.so/g' "$1" >"$2"
	}
	rename "$PROGRAMS/stub/libibverbs.so.1" libibverbs-a.so
	rename "$PROGRAMS/hold-module.so" module.so
	LD_LIBRARY_PATH=$PWD watched 0 "${SHARE[@]}" -- load-locally ./module.so 50
	counts_are 50 49 1 0
}

@test "verbs found by dlsym() are not seen, and the report says so" {
	watched 0 "${SHARE[@]}" -- private-handle
	counts_are 0 0 0 0
	notes_are no-call-seen
}

@test "a zero says that the program may have been out of reach" {
	watched 0 -- env -i "$PROGRAMS/scenarios" hold
	notes_are no-verbs-seen
}

@test "a create from inside libibverbs is never shared" {
	watched 0 "${SHARE[@]}" -- private-handle from_wc
	counts_are 2 0 2 0
	notes_are indirect
}

@test "a child neither gets nor destroys its parent's shared handles" {
	watched 0 "${SHARE[@]}" -- scenarios forks
	same "$output" 10
	counts_are 102 91 11 0
	watched 0 -- scenarios forks
	same "$output" 0
}

@test "the counts survive a crash" {
	for signal in 9 11; do
		watched $((128 + signal)) -- scenarios crash $signal
		counts_are 100 90 100 0
		reported '[.signal, .exit_status]' "[$signal,$((128 + signal))]"
	done
}

@test "children are counted, and the handles of the dead add to no peak" {
	watched 0 -- sh -c 'scenarios hold; scenarios crash 9; scenarios replace_self'
	counts_are 400 360 400 0
	peaks_are 100 10 100
	watched 0 -- scenarios after_child
	peaks_are 100 10 100
}

@test "the handles of processes that live together add up" {
	watched 0 -- sh -c "mkfifo '$BATS_TEST_TMPDIR/end'; scenarios linger <'$BATS_TEST_TMPDIR/end' |
		{ read -r held; scenarios hold; } 3>'$BATS_TEST_TMPDIR/end'"
	peaks_are 200 20 200
}

@test "a process that outlives the command is noted" {
	cd "$BATS_TEST_TMPDIR"
	mkfifo end ready
	exec 8<>end
	watched 0 -- sh -c 'scenarios linger <end >ready 2>&- 3>&- 8>&- & read -r held <ready'
	exec 8>&-
	notes_are still-running
}

@test "each device has its own row" {
	watched 0 -- sh -c 'scenarios twice 1; scenarios hold'
	reported '[.devices[] | [.name, .creates]]' '[["stub0",100],["stub1",200]]'
}

@test "sharing works for a process that cannot reach the counts, and writes to no other file" {
	cd "$BATS_TEST_TMPDIR"
	# shellcheck disable=SC2016
	watched 0 "${SHARE[@]}" -- bash -c 'IFS=: read -r version mode age pid fd token <<<"$RDMACOST_AH"
		truncate -r "/proc/$pid/fd/$fd" other
		exec 7<>other
		RDMACOST_AH=$version:$mode:$age:$$:7:$token scenarios twice'
	same "$output" $'10\n10'
	counts_are 0 0 0 0
	same "$(tr -d '\0' <other | wc -c)" 0
}

@test "settings that are not ours turn the preload object off" {
	for settings in '' junk 2:1:1000:1:1:1 1:3:1000:1:1:1 1:1:4294967296:1:1:1 1:1:1000:1:1:1:; do
		watched 0 --share -- env RDMACOST_AH="$settings" scenarios twice
		same "$output" $'100\n100'
	done
}

@test "no descriptor is left open in the program" {
	watched 0 --share -- scenarios descriptors
	watched 0 -- ls /proc/self/fd
	same "$output" "$(run --separate-stderr ls /proc/self/fd && echo "$output")"
}

@test "a fork among busy threads leaves no lock held" {
	watched 0 --share -- timeout 100 scenarios fork_among_threads 20000
	reported .creates 83000
}

@test "threads do not race, under ThreadSanitizer" {
	[ -x "$PROGRAMS/scenarios-tsan" ] || skip "the compiler has no ThreadSanitizer"
	for mode in --json --share; do
		# Older runtimes cannot cope with the address randomisation of newer kernels.
		watched 0 $mode --max-age 0.005 -- env -u LD_PRELOAD setarch -R scenarios-tsan threads 5000
		reported '[.creates, .failures, .real_creates == .real_destroys]' '[20000,0,true]'
		reported '.devices[0].peak_live <= 16' true
	done
}

@test "no failed allocation fails a call or leaks a handle" {
	for mode in --json --share; do
		for lasting in 0 1; do
			watched 0 $mode -- env -u LD_PRELOAD scenarios-checked scarce_memory $lasting
			((output > 30))
			notes_are untracked
		done
	done
}

@test "the scenarios pass under the build's sanitizers" {
	for mode in --json --share; do
		for scenario in twice failures reuse_pd busy_pd from_completion forks 'threads 2000'; do
			# shellcheck disable=SC2086
			watched 0 $mode -- env -u LD_PRELOAD scenarios-checked $scenario
		done
	done
}
