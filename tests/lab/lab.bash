# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# For bats files that boot a guest. Load it after the helpers: `load ../../lab/lab`.

export LAB_KERNEL=${LAB_KERNEL:-6.12}
# shellcheck source=cards.bash
. "$SOURCE_DIR/tests/lab/cards.bash"
# The guest's /w. Set LAB_RECORDS to keep it.
export RECORDS=${LAB_RECORDS:-$BATS_FILE_TMPDIR/records}

# For `boot -a`, where BPF keeps data with a task. The newest kernel allocates that only with
# cmpxchg16b, which the lab takes from it, or else from slab caches that are checked.
export TASK_STORAGE='slab_debug=F,kmalloc-*'

# boot [OPTION...] SCENARIO [-- QEMU_ARGUMENT...]: for setup_file. SCENARIO lies beside the bats
# file. With LAB_REPLAY=1 the records in $LAB_RECORDS are judged again without a boot.
boot() {
	local options=() scenario status=0
	[ -z "${LAB_REPLAY:-}" ] || return 0
	while [ $# -gt 1 ] && [ "$2" != -- ]; do
		options+=("$1")
		shift
	done
	scenario=$1
	[[ $scenario == /* ]] || scenario=$BATS_TEST_DIRNAME/$scenario
	"$SOURCE_DIR/tests/lab/guest" "${options[@]}" "$scenario" "$RECORDS" "${@:3}" 3>&- || status=$?
	[ $status = 77 ] || return $status
	mkdir -p "$RECORDS"
	: >"$RECORDS/unavailable"
}

# recorded NAME [STATUS]: sets $output, $stderr and $status as `run --separate-stderr` does, and
# fails unless the status is STATUS (0). "any" accepts all.
recorded() {
	[ ! -f "$RECORDS/unavailable" ] || skip "this kernel, or QEMU 7.2, is not to be had here"
	[ -f "$RECORDS/$1.status" ] || flunk "the guest recorded nothing as $1" || return
	output=$(<"$RECORDS/$1.out")
	stderr=$(<"$RECORDS/$1.err")
	status=$(<"$RECORDS/$1.status")
	[[ ${2:-0} == any || ${2:-0} == "$status" ]] ||
		flunk "$1: status $status, expected ${2:-0}" "$output" "$stderr"
}

# nothing_is_lost FILE: of a tracer's JSON. The newest kernel is preemptible, and so may skip a hook
# for any process of the guest.
nothing_is_lost() {
	[ "$LAB_KERNEL" = newest ] || json_is .lost_events 0 "$RECORDS/$1"
}
