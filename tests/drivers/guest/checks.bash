# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Assertions for the bats files in this folder.

load ../../helpers
load ../../lab/lab
load ../../report/verdicts

export A0=0000:01:00.0 A1=0000:01:00.1 B0=0000:02:00.0 B1=0000:02:00.1 MIB=$((1024 * 1024))
# Without an IOMMU, mlx5's figure is its counter, plus the rings where the kernel lists page pools.
export PASSIVE_METHOD=combined
[ "${LAB_KERNEL:-}" != 6.1 ] || PASSIVE_METHOD=counter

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

# explains REPORT RECLAIM METHOD PERCENT: the first function's figure is of that method, and from
# PERCENT to 101% of what was then freed. It leaves the report in $output.
explains() {
	local freed share
	recorded "$2"
	freed=$(jq -e '.steps[0].freed_bytes' <<<"$output")
	recorded "$1"
	json_is '.functions[0].memory.method' "$3"
	share=$(jq ".functions[0].memory.bytes / $freed * 1000 | round / 10" <<<"$output")
	echo "# $1: $share% of $freed bytes" >&3
	json_is ".functions[0].memory.bytes / $freed * 100 | . >= $4 and . <= 101" true
}
