#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The site's policy, --ignore and --fail-on ID.

load ../helpers
load tree
load ../reclaim/waivers

IDLE=0000:01:00.0 UNUSED=0000:02:00.0 THIRD=0000:03:00.0
KEPT='[.functions[] | select(.kept).name] | join(" ")'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
	mlx5 $IDLE 0 no-carrier
	mlx5 $UNUSED 1 carrier
	mlx5 $THIRD 2 no-carrier
	waive_all_but policy
}

policy() {
	put etc/rdmacost/policy "$(printf '%s\n' "$@")"
}

# refuses ARGUMENT...: for the policy alone, with every other guard waived.
refuses() {
	run -3 rdmacost reclaim --from tree --dry-run --json "$OTHERS" "$@"
	json_is '[.steps[].guards[].id] | unique' '["policy"]'
}

@test "a kept function is advised in no output, and the others still are" {
	local format
	run -0 rdmacost --from tree -v
	contains "$output" "reclaim --rdma-only $UNUSED"
	policy "keep $IDLE eth1 # for the jobs"
	run -0 rdmacost --from tree --json
	json_is "$KEPT" "$IDLE $UNUSED"
	json_is '[.findings[] | select(.pci).pci]' "[\"$THIRD\"]"
	json_is '.totals | [.idle.functions, .unused_rdma.functions]' '[1,0]'
	for format in table json prometheus; do
		run -0 rdmacost --from tree -v --format $format mlx5_0 mlx5_1
		lacks "${output/nothing that \'rdmacost reclaim\'/}" 'rdmacost reclaim'
		lacks "$output" function_reclaimable
	done
	contains "$output" "rdmacost_function_kept{function=\"$IDLE\"} 1"
	run -0 rdmacost --from tree
	contains "$output" "policy keeps the RDMA of $IDLE $UNUSED."
	run -0 rdmacost diff --json tree tree tree
	json_is '.totals | [.idle.functions, .unused_rdma.functions]' '[3,0]'
}

@test "it is refused however the policy and the command name it, and no waiver helps" {
	local rule device
	for rule in $IDLE 01:00.0 mlx5_0 eth0 driver=mlx5_core driver=mlx5_ib all; do
		policy "keep $rule"
		for device in $IDLE mlx5_0 eth0; do
			refuses "$device"
			refuses --rdma-only "$device"
		done
	done
	run -2 rdmacost reclaim --from tree --dry-run --allow policy $IDLE
	contains "$output" 'cannot be waived'
	policy 'keep mlx5_0'
	run -0 rdmacost reclaim --from tree --dry-run --json
	json_is '[.steps[].result]' '["refused","refused","planned"]'
	run -3 rdmacost reclaim --from tree --emit image mlx5_0
	[ ! -e image ]
}

@test "a name that matches nothing may be a renamed device, so all are refused" {
	local rule
	for rule in rocep1s0f0 0000:09:00.0 driver=mlx6; do
		policy '' "keep $rule"
		refuses $THIRD
		contains "$output" "line 2: no RDMA function"
		run -0 rdmacost --from tree --json
		json_is '[.findings[] | select(.severity != "info").id]' '["policy-unmatched"]'
		json_is '[.functions[].kept, .totals.idle.functions]' '[null,null,null,0]'
	done
	policy 'keep driver=irdma'
	run -0 rdmacost reclaim --from tree --dry-run $THIRD
}

@test "the PF of a kept VF is kept, and so is the other half of a kept LAG" {
	vf $IDLE 0000:01:00.2 mlx5_core
	put sys/kernel/debug/mlx5/$UNUSED/lag/state active
	put sys/kernel/debug/mlx5/$THIRD/lag/state active
	policy 'keep 0000:01:00.2'
	run -0 rdmacost --from tree --json
	json_is "$KEPT" "$IDLE 0000:01:00.2"
	refuses $IDLE
	policy 'keep mlx5_1'
	run -0 rdmacost --from tree --json
	json_is "$KEPT" "$UNUSED $THIRD"
}

@test "nothing advises unloading a module that a kept function needs" {
	machine two
	for number in 1 2; do
		pci 0000:0$number:00.0 mlx4_core
		rdma 0000:0$number:00.0 mlx4_$number ACTIVE
		objects mlx4_$number "${IDLE_PORT[@]}"
		netdev 0000:0$number:00.0 eth$number carrier
	done
	run -0 rdmacost --from two --json
	contains "$output" 'rmmod mlx4_ib'
	policy 'keep mlx4_1'
	run -0 rdmacost --from two --json
	lacks "$output" rmmod
	run -3 rdmacost reclaim --from two --dry-run --rdma-only mlx4_2
	lacks "$output" rmmod
}

@test "a blacklist is refused for an image whose policy may need the module" {
	policy 'keep driver=ice'
	run -3 rdmacost reclaim --emit tree --blacklist --driver irdma
	contains "$output" 'line 1 of tree/etc/rdmacost/policy'
	lacks "$output" 'Correct that file'
	[ ! -e tree/etc/modprobe.d ]
	run -0 rdmacost reclaim --emit tree --blacklist --driver mlx5_ib
}

@test "a function that was parked before it was kept is found by the names that it had" {
	machine parked
	pci $IDLE mlx5_core
	rm parked/sys/bus/pci/devices/$IDLE/driver
	put run/rdmacost/journal "$(<"$SOURCE_DIR/tests/reclaim/samples/journal-1")"
	policy 'keep mlx5_0'
	run -0 rdmacost --from parked --json
	json_is '[.findings[] | [.id, .command]]' "[[\"kept-but-parked\",\"rdmacost restore $IDLE\"]]"
}

@test "a bad line is an error that names it, and reclaim refuses" {
	local line
	for line in 'kepe mlx5_0' keep 'keep ,' 'keep mlx5_*' 'keep driver=' 'ignore idle' 'version 2'; do
		policy '# a comment' 'ignore idle-function' "$line"
		run -2 --separate-stderr rdmacost --from tree --json
		contains "${stderr:?}" '/etc/rdmacost/policy: line 3: '
		json_is '[(.functions | length), .totals.idle.functions, .findings[0].id]' '[3,0,"policy-error"]'
		refuses $THIRD
		run -3 rdmacost reclaim --from tree --dry-run
		contains "$output" 'Refused [policy]: /etc/rdmacost/policy: line 3: '
	done
	pages $THIRD $((9 << 18))
	run -4 rdmacost --from tree --fail-on critical
}

@test "a policy that cannot be read is not an absent one" {
	local make
	mkdir -p tree/etc/rdmacost
	for make in mkdir mkfifo 'ln -s absent' 'truncate -s 8' 'truncate -s 65K'; do
		$make tree/etc/rdmacost/policy
		refuses $THIRD
		run -2 rdmacost --from tree
		rm -r tree/etc/rdmacost/policy
	done
}

@test "nor is one behind a link that leads nowhere, on a host or in an image" {
	local link
	mkdir -p tree/etc/rdmacost
	for link in tree/etc/rdmacost/policy tree/etc/rdmacost; do
		rm -rf $link
		ln -s absent $link
		refuses $THIRD
		rdmacost snapshot --from tree --redact redacted
		run -2 rdmacost --from redacted
		run -3 rdmacost reclaim --emit tree --blacklist --driver mlx5_ib
		contains "$output" 'a link that leads nowhere'
		contains "$output" 'Correct that file'
	done
	mkdir tree/etc/absent
	run -0 rdmacost reclaim --from tree --dry-run $THIRD
}

@test "--emit heeds the capture's policy, and warns of a rule that the image's may bar" {
	policy 'keep all'
	run -3 rdmacost reclaim --from tree --emit image --blacklist --driver mlx5_ib
	contains "$output" 'Only a change of the policy lifts this'
	[ ! -e image/etc/modprobe.d ]
	run -0 rdmacost reclaim --emit tree --driver mlx5_core
	contains "$output" 'the boot run may refuse'
}

@test "redaction drops the words that name nothing, and the policy stays as bad" {
	local line
	for line in 'keep mlx5_0 // asked by alice@corp.example' 'ignore rings,alice 10.1.2.3' 'keep alice*' \
		'keep driver=alice'; do
		policy "$line"
		rdmacost snapshot --from tree --redact redacted
		run -1 grep -E 'alice|10\.1\.2\.3' redacted
		same "$(rdmacost --from redacted --json | jq -c '[.functions[].kept, .findings[].id]')" \
			"$(rdmacost --from tree --json | jq -c '[.functions[].kept, .findings[].id]')"
	done
}

@test "the frozen sample reads the same when saved on Windows" {
	local sample=$BATS_TEST_DIRNAME/samples/policy-1 encoding
	mkdir -p tree/etc/rdmacost
	for encoding in utf-8 utf-16; do
		sed 's/$/\r/' "$sample" | iconv -t $encoding >tree/etc/rdmacost/policy
		run -0 rdmacost --from tree --json
		json_is "$KEPT" "$IDLE $UNUSED"
		json_is '[.ignored_findings[].id] | sort' '["idle-function","mlx5-tuning-no-help"]'
	done
}

@test "a snapshot carries it, and a redacted one drops its comments" {
	local snapshot
	policy '# asked for by alice' '' 'keep mlx5_0 # ticket 7' 'ignore mlx5-tuning-no-help'
	rdmacost snapshot --from tree whole
	rdmacost snapshot --from tree --redact redacted
	for snapshot in whole redacted; do
		run -3 rdmacost reclaim --from $snapshot --dry-run mlx5_0
		contains "$output" 'line 3 of /etc/rdmacost/policy'
		run -0 rdmacost --from $snapshot --json
		json_is '[.ignored_findings[].id]' '["mlx5-tuning-no-help"]'
	done
	run -1 grep -E 'alice|ticket' redacted
	sweep whole
}

@test "an ignored finding fails nothing and is in no metric, but is counted" {
	run -4 rdmacost --from tree --fail-on warning
	run -0 rdmacost --from tree --fail-on warning --ignore idle-function,rings
	lacks "$output" idle-function
	contains "$output" '2 findings are ignored'
	policy 'ignore idle-function'
	run -0 rdmacost --from tree --fail-on warning --format prometheus
	lacks "$output" idle-function
	run -0 rdmacost --from tree -v $THIRD
	contains "$output" "1 finding is ignored: warning idle-function: $THIRD"
	run -2 rdmacost --from tree --ignore idle
	contains "$output" "not 'idle'"
}

@test "--fail-on takes ids, of any severity, and outweighs ignoring" {
	run -4 rdmacost --from tree --fail-on rdma-unused
	run -0 rdmacost --from tree --fail-on rdma-unused $IDLE
	run -0 rdmacost --from tree --fail-on critical,rings
	run -4 rdmacost --from tree --fail-on warning,critical
	run -0 rdmacost --from tree --fail-on warning --fail-on critical
	run -4 rdmacost --from tree --fail-on critical --fail-on idle-function
	run -2 rdmacost --from tree --fail-on idle-functoin
	policy 'ignore idle-function'
	run -4 rdmacost --from tree --fail-on idle-function
	contains "$output" 'idle-function is ignored, but --fail-on names it'
}

@test "every finding in the manual can be named" {
	local ids
	ids=$(sed -n '/^# FINDINGS/,/^# EVIDENCE/s/^\*\([a-z0-9-]*\)\*$/\1/p' "$SOURCE_DIR/man/rdmacost-ids.7.scd" | paste -sd,)
	run -0 rdmacost --from tree --json --ignore "${ids:?}"
	json_is .findings '[]'
}
