# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Assertions for the bats files in this folder.

export F0=0000:00:0b.0 F1=0000:00:0b.1 MIB=$((1024 * 1024))

# unchanged NAME [OTHER]: the state after OTHER (or NAME) is the state before NAME.
unchanged() {
	grep -q driver_override "$RECORDS/$1.before"
	diff "$RECORDS/$1.before" "$RECORDS/${2:-$1}.after"
}

# refused NAME GUARD: by that guard alone, with nothing changed.
refused() {
	recorded "$1" 3
	json_is '[(.steps // .functions)[].guards[].id] | unique | join(" ")' "$2"
	json_is '[(.steps // .functions)[].guards[] | .text != "" and .fix != null] | all' true
	unchanged "$1"
}

# near FILTER MIB: within 1% of the truth, or 1 MiB if that is more.
near() {
	local bytes truth=$(($2 * MIB))
	local slack=$((truth / 100 > MIB ? truth / 100 : MIB))
	bytes=$(jq -r "$1" <<<"$output")
	[[ $bytes =~ ^[0-9]+$ ]] || flunk "$1 is $bytes" "$output" || return
	((bytes >= truth - slack && bytes <= truth + slack)) ||
		flunk "$1 is $bytes, and the truth $truth" "$output"
}

# All records of that command's JSON obey its schema.
valid_records() {
	local files
	mapfile -t files < <(grep -lE "^ *\"kind\": ?\"$1\"" "$RECORDS"/*.out)
	[ ${#files[@]} -gt 0 ]
	valid_json "$1" "${files[@]}"
}
