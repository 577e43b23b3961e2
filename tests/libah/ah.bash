# What the address-handle tests share.
# shellcheck disable=SC2034,SC2154

PROGRAMS=$RDMACOST_BUILD/tests/libah
REPORT=$BATS_TEST_TMPDIR/report.json
# An age that no test reaches, however slow the machine.
SHARE=(--share --max-age 10000)

setup() {
	[ -x "$PROGRAMS/scenarios" ] || skip "built without libibverbs or cmocka"
	export LD_LIBRARY_PATH=$PROGRAMS/stub
	PATH=$PROGRAMS:$PATH
}

# watched STATUS ARGUMENT...: runs `rdmacost ah`, with the command's output in $output.
watched() {
	run --separate-stderr rdmacost ah --json --write "$REPORT" "${@:2}"
	[ "$status" = "$1" ] || flunk "status $status, expected $1" "$output" "${stderr:-}"
}

# reported FILTER EXPECTED
reported() {
	json_is "$1" "$2" "$REPORT"
}

# counts_are CREATES DUPLICATES REAL_CREATES FAILURES
counts_are() {
	reported '[.creates, .duplicates, .real_creates, .failures] | map(tostring) | join(" ")' "$*"
}

# peaks_are LIVE DISTINCT REAL, on the first device
peaks_are() {
	reported '.devices[0] | [.peak_live, .peak_distinct, .peak_real] | join(" ")' "$*"
}

notes_are() {
	reported '[.notes[].id] | join(" ")' "$*"
}
