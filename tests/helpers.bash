# What every bats file shares. Load it with `load ../helpers`.

bats_require_minimum_version 1.5.0

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export RDMACOST_BUILD=${RDMACOST_BUILD:-$SOURCE_DIR/build}
export PATH=$RDMACOST_BUILD:$PATH

# Prints why and fails.
flunk() {
	printf '%s\n' "$@" >&2
	return 1
}

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] || flunk "expected: $2" "     got: $1"
}

# contains TEXT PART and lacks TEXT PART. A line break with its indent counts as one space.
contains() {
	[[ $(tr -s ' \n' ' ' <<<"$1") == *"$(tr -s ' \n' ' ' <<<"$2" | sed 's/ $//')"* ]] ||
		flunk "expected: $2" "      in: $1"
}

lacks() {
	! contains "$1" "$2" 2>/dev/null || flunk "unexpected: $2" "        in: $1"
}

# json_is FILTER EXPECTED [FILE]: jq's compact, raw output for FILE or the last `run`.
json_is() {
	local got
	got=$(if [ $# -gt 2 ]; then jq -cr "$1" "$3"; else jq -cr "$1" <<<"${output:?}"; fi) || return
	[ "$got" = "$2" ] || flunk "  filter: $1" "expected: $2" "     got: $got"
}

# valid_json SCHEMA FILE...: each file obeys schemas/SCHEMA.schema.json. Starting the validator
# costs a fifth of a second, so give it many files at once.
valid_json() {
	/usr/bin/python3 "$SOURCE_DIR/tests/validate-json" "$SOURCE_DIR/schemas/$1.schema.json" "${@:2}"
}

# sweep SNAPSHOT...: no single failed read turns one of its refusals into a plan.
sweep() {
	"$RDMACOST_BUILD/tests/reclaim/sweep" "$@"
}

# Skips the test unless other people's captures are at hand.
needs_test_data() {
	[ -d "${RDMACOST_TEST_DATA:-}" ] || skip "RDMACOST_TEST_DATA does not name a folder"
}
