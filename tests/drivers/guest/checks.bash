# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Assertions for the bats files in this folder.

load ../../helpers
load ../../lab/lab
load ../../report/verdicts

export A0=0000:01:00.0 A1=0000:01:00.1 B0=0000:02:00.0 B1=0000:02:00.1 MIB=$((1024 * 1024))

# printed NAME TEXT: it succeeded, with that output.
printed() {
	recorded "$1"
	same "$output" "$2"
}

# done_are NAME FUNCTION...: the run succeeded, and did exactly those.
done_are() {
	recorded "$1"
	json_is '[.steps[] | select(.result == "done") | .pci] | join(" ")' "${*:2}"
}

# guards_are FUNCTION ID...: in the plan or result in $output.
guards_are() {
	json_is "[.steps[] | select(.pci == \"$1\") | .guards[].id] | unique | join(\" \")" "${*:2}"
}

# obeyed NAME COMMAND: the advice was that, and it succeeded.
obeyed() {
	recorded "$1"
	same "$(<"$RECORDS/$1.command")" "$2"
}

nothing_complained() {
	recorded complaints 1
	lacks "$(<"$RECORDS/qemu.log")" 'status 0x2'
}

# like_example NAME: the verdicts, evidence and findings in $output are those of that example.
like_example() {
	local filter='[.functions[] | [.driver, .use.rdma, .use.function, [.use.evidence[].id]]],
		([.findings[].id | select(. == "idle-function" or . == "rdma-unused")] | sort)'
	same "$(jq -c "$filter" <<<"$output")" "$(rdmacost --json --example "$1" | jq -c "$filter")"
}
