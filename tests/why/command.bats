#!/usr/bin/env bats
# The options of `why`, and what it does where it cannot trace. Nothing here attaches BPF.

load ../helpers

# Root stays root, so that it can read the build, and loses every capability.
powerless() {
	if [ "$(id -u)" = 0 ]; then setpriv --bounding-set=-all --inh-caps=-all "$@"; else "$@"; fi
}

@test "bad usage gets status 2" {
	run -2 rdmacost why 4242
	contains "$output" 'a pid after --pid'
	run -2 rdmacost why --
	run -2 rdmacost why --seconds 3
	contains "$output" '--seconds needs --pid'
	run -2 rdmacost why --user nobody
	run -2 rdmacost why --pid 1 --log -
	run -2 rdmacost why --pid 1 --seconds 1 --example spark
}

@test "with a command, our own failures are 125 and it does not run" {
	local ran=$BATS_TEST_TMPDIR/ran
	run -125 rdmacost why --pid 1 -- touch "$ran"
	run -125 rdmacost why --write /no/such/folder/out -- touch "$ran"
	run -125 rdmacost why --user no-such-user -- touch "$ran"
	contains "$output" "there is no user 'no-such-user'"
	run -125 powerless rdmacost why --user 65534 -- touch "$ran"
	[ ! -e "$ran" ]
}

@test "without BPF the command still runs, and its limits are shown" {
	local result=$BATS_TEST_TMPDIR/why.json
	run -3 --separate-stderr powerless prlimit --memlock=32768 \
		rdmacost why --json --write "$result" -- sh -c 'echo $$; exit 3'
	# shellcheck disable=SC2154
	contains "$stderr" 'cannot trace, so the command runs unwatched'
	json_is '[.method, .lost_events, (.limits[0] | .name, .pid, .used, .limit, .command)]' \
		"[\"limits\",null,\"memlock\",$output,null,32768,null]" "$result"
	valid_json why "$result"
	run -0 powerless rdmacost why -- true
	contains "$output" 'No verb was watched'
	lacks "$output" 'No verb failed'
	run -127 powerless rdmacost why -- no-such-command
}

@test "without BPF a process's headroom is shown in place of a trace" {
	run -0 powerless rdmacost why --json --pid $$ --seconds 600
	json_is '[.method, .limits[0].pid]' "[\"limits\",$$]"
	contains "$output" 'No verb was watched'
}

@test "a live process's figures are the kernel's" {
	local pid mappings
	coproc powerless prlimit --memlock=32768 sh -c 'echo $$; read -r _'
	read -r pid <&"${COPROC[0]}"
	mappings=$(grep -vc vsyscall "/proc/$pid/maps")
	run -0 powerless rdmacost why --json --pid "$pid"
	echo >&"${COPROC[1]}"
	json_is '[.limits[:2][] | .used, .limit]' "[0,32768,$mappings,$(</proc/sys/vm/max_map_count)]"
	contains "$(jq -r '.limits[0].origin' <<<"$output")" "a shell's ulimit, prlimit"
}
