# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the scenarios in this folder share.

. "$SOURCE_DIR/tests/lab/drivers.bash"

export A0=0000:01:00.0 A1=0000:01:00.1 B0=0000:02:00.0 B1=0000:02:00.1

reclaim() {
	rdmacost reclaim --json --yes --window 0.3 "$@"
}

plan() {
	rdmacost reclaim --json --dry-run --window 0.1 "$@"
}

# truths KEY FUNCTION...: on one line.
truths() {
	local function
	for function in "${@:2}"; do truth "$function" "$1"; done | paste -sd ' '
}

# rebind FUNCTION [KNOB...]: with the knobs changed while mlx5_core is away.
rebind() {
	echo "$1" >"$PCI/$1/driver/unbind"
	[ $# = 1 ] || knob "$@"
	echo "$1" >/sys/bus/pci/drivers_probe
}

# obey NAME RECORD FILTER: runs, and records as NAME, the command that jq finds in a record.
obey() {
	local command
	command=$(jq -er "first($3)" "/w/$2.out")
	echo "$command" >"/w/$1.command"
	# script(1) gives it the terminal that an operator has, and the answer to its question.
	record "$1" script -qec "$command" /dev/null <<<y
}

# obey_finding NAME RECORD ID
obey_finding() {
	obey "$1" "$2" ".findings[] | select(.id == \"$3\") | .command"
}

# obey_quoted NAME RECORD FILTER: the command in backquotes in the text that jq finds.
obey_quoted() {
	obey "$1" "$2" "$3 | split(\"\`\")[1] // empty"
}

# A scenario's last step.
record_complaints() {
	record complaints grep -E 'WARNING:|BUG:|Oops|Out of memory|DMAR: .*fault' < <(dmesg)
}
